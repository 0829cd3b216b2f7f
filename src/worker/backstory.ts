import { conversation as conversationIn, FEEDBACK_HEADING, type Remark } from '../board/conversation.ts';
import type { HistoryEvent, StoredReport } from '../board/records.ts';
import { persist } from './patience.ts';
import type { Shift } from './shift.ts';

/** What has happened to a card before this attempt. */
export interface Backstory {
  /** Questions, answers and review feedback, oldest first. */
  conversation: Remark[];
  lastFailure?: Failure;
  /** The commit that was sent back for rework, which will not do a second time. */
  rejected?: string;
}

export interface Failure {
  reason: string;
  output?: string;
}

export function readBackstory(
  { board, emit }: Pick<Shift, 'board' | 'emit'>,
  task: string,
  stop: AbortSignal,
): Promise<Backstory> {
  // Without a reviewer's feedback the attempt would be wasted. The lease guard ends a long wait.
  return persist({ ms: Number.POSITIVE_INFINITY, stop, afterStopMs: 0, emit }, async () => {
    const history = await board.history(task);
    const conversation = conversationIn(history);
    const latest = history.find(({ kind }) => ['handed_over', 'failed', 'blocked', 'feedback'].includes(kind));
    if (!latest) return { conversation };
    const reports = await board.reports(task, 20);
    const last = history.find(({ kind }) => kind === 'feedback' || kind === 'handed_over')?.kind;
    const inDetails = async (): Promise<boolean> =>
      !(await board.features()).questions && (await board.task(task)).details.includes(FEEDBACK_HEADING);
    const sentBack = last === 'feedback' || (last === 'handed_over' && (await inDetails()));
    return {
      conversation,
      lastFailure: latest.kind === 'failed' || latest.kind === 'blocked' ? failureIn(reports, latest) : undefined,
      rejected: sentBack
        ? reports.find(({ outcome, commits }) => outcome === 'done' && commits.length > 0)?.commits.at(-1)?.sha
        : undefined,
    };
  });
}

/** Later reports may be of attempts that were merely interrupted, so the right one is known by its reason. */
function failureIn(reports: StoredReport[], event: HistoryEvent): Failure {
  const report = reports.find(
    ({ failureReason }) => failureReason && event.message.includes(failureReason.slice(0, 200).trim()),
  );
  return {
    reason: report?.failureReason ?? event.message,
    output: report?.verifyExitCode ? report.verifyOutput : undefined,
  };
}
