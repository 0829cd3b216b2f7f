import { EXIT, UserError } from '../../../errors.ts';
import { followRun } from '../../../runs/follow.ts';
import { HELD } from '../../../runs/queue/states.ts';
import { type Run, readRun } from '../../../runs/records.ts';
import { formatDuration } from '../../../text/duration.ts';
import { print, printJson, warn } from '../../output.ts';
import { inFull } from '../status.ts';
import { type Asker, attending } from '../with-runs.ts';
import type { CreateFlags } from './flags.ts';

/** Prints the run's result, and fails unless it completed. A waiter that leaves early leaves the run to its callback. */
export async function waitForResult(asker: Asker, queued: Run, flags: CreateFlags): Promise<void> {
  const { store } = asker;
  const { id, sessionId } = queued;
  if (!flags.json) warn(`Waiting for run ${id}, in session ${sessionId}. It goes on if this command ends.`);
  const limit = Number.isFinite(flags.waitTimeout) ? AbortSignal.timeout(flags.waitTimeout) : undefined;
  const following = attending(asker, limit);
  const onWaiting = (reason: string): void => (reason.startsWith(HELD) ? undefined : following.onWaiting?.(reason));
  // Whoever waits may be the one to mend it, or an agent that can do the work itself.
  for await (const { waiting } of followRun(store, id, { ...following, onWaiting }))
    if (waiting?.startsWith(HELD)) break;
  const run = inFull(store, readRun(store, id) ?? queued);
  const { status, result, work, waiting, finishedAt } = run;
  if (flags.json) printJson(run);
  else if (status === 'completed') print([result, work].filter(Boolean).join('\n\n'));
  if (finishedAt === null) {
    const state = `${status}${waiting ? ` (waiting: ${waiting})` : ''}`;
    const next = run.callbackSessionId
      ? 'Its result will come as a callback.'
      : `Follow it: vp task logs ${id} --follow`;
    if (waiting?.startsWith(HELD))
      throw new UserError(`Run ${id} is ${waiting}.\nIt stays queued, unless you cancel it. ${next}`);
    throw new UserError(`After ${formatDuration(flags.waitTimeout)}, run ${id} is still ${state}. It goes on. ${next}`);
  }
  if (status === 'needs-input') throw new UserError(`Run ${id} needs a person's answer (vp inbox): ${result}`);
  if (flags.callbackSessionId === undefined) store.run('UPDATE runs SET callbackSessionId = NULL WHERE id = ?', id);
  if (status !== 'completed') throw new UserError([`Run ${id}: ${status}. ${result}`, work].filter(Boolean).join('\n'));
}

/** A turn cannot wait for its own session, nor for that of a run that waits for it. */
export function refuseDeadlock({ store, caller }: Asker, sessionId: string): void {
  const waitsFor = (id: string): unknown => store.get('SELECT 1 FROM runs WHERE id = ? AND waiter NOT NULL', id);
  for (let run = caller && readRun(store, caller.runId); run; ) {
    if (run.sessionId === sessionId)
      throw new UserError(`Session ${sessionId} cannot answer before your turn ends. Leave out --sync.`, EXIT.usage);
    run = run.parentRunId !== null && waitsFor(run.id) ? readRun(store, run.parentRunId) : undefined;
  }
}
