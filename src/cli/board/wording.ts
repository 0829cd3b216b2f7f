import type { Automation, Project, ReviewState } from '../../board/records.ts';
import { withNote } from '../../board/rules.ts';
import { formatDuration } from '../../text/duration.ts';
import { count } from '../../text/plain.ts';

export { COLUMN_NAMES } from '../../board/records.ts';

export function pauseNotice(project: Project, { reason }: Automation): string {
  return `${withNote(`${project.key} is paused`, reason)}\nTo let workers claim again: vp board resume ${project.key}`;
}

export function approvalCount(state: Pick<ReviewState, 'approvals' | 'requiredApprovals'>): string {
  return `${state.approvals} of ${count(state.requiredApprovals, 'approval')}`;
}

export function timeSince(timestamp: string): string {
  return formatDuration(Math.max(Date.now() - Date.parse(timestamp), 1000));
}
