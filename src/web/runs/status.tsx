import type { VNode } from 'preact';
import { isLive, type MachineRun } from '../../board/runners/records.ts';
import { formatDuration } from '../../text/duration.ts';
import { Elapsed, Moment } from '../time.tsx';

export const STATUSES = {
  queued: { name: 'Queued', tone: 'warn' },
  running: { name: 'Running', tone: 'working' },
  waiting: { name: 'Waits for you', tone: 'warn' },
  'needs-input': { name: 'Needs input', tone: 'warn' },
  completed: { name: 'Completed', tone: 'good' },
  failed: { name: 'Failed', tone: 'bad' },
  cancelled: { name: 'Cancelled', tone: '' },
} satisfies Record<MachineRun['status'], object>;

export function Status({ run }: { run: MachineRun }): VNode {
  const { name, tone } = STATUSES[run.status];
  return <span class={`pill ${tone}`}>{isLive(run) && run.cancelRequestedAt ? 'Cancelling' : name}</span>;
}

/** Who runs it, where, and for how long. */
export function RunFacts({ run }: { run: MachineRun }): VNode {
  const { agent, machine, workspace, branch, createdAt, startedAt, finishedAt } = run;
  return (
    <>
      <span>{machine ? `${agent} on ${machine}` : agent}</span>
      {workspace && <span>in {workspace}</span>}
      {branch && <code>{branch}</code>}
      {isLive(run) ? <Elapsed since={startedAt ?? createdAt} /> : <Moment at={createdAt} />}
      {startedAt && finishedAt && (
        <span>took {formatDuration(Math.max(Date.parse(finishedAt) - Date.parse(startedAt), 1000))}</span>
      )}
    </>
  );
}
