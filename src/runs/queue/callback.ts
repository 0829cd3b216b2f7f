import type { Store } from '../../store/store.ts';
import { type Run, readRun } from '../records.ts';
import { readSession } from '../sessions/records.ts';
import { enqueue } from './enqueue.ts';
import { outputOf } from './states.ts';

const WORDING = { completed: 'has completed', failed: 'has failed', cancelled: 'was cancelled' };

/** Sends an ended run's result to the session that asked for it: once for a turn, however many runs shared it. */
export function callBack(store: Store, run: Run): void {
  const session = run.callbackSessionId === null ? undefined : readSession(store, run.callbackSessionId);
  // A run that needs input is not over: the answer carries on from it.
  if (!session || run.status === 'needs-input') return;
  const { result, work } = outputOf(store, run.id);
  if (run.status === 'completed' && !result?.trim() && !work) return;
  const parent = run.parentRunId === null ? undefined : readRun(store, run.parentRunId);
  const ending = WORDING[run.status as keyof typeof WORDING];
  const heading = `Callback: run ${run.id} of ${run.title}, in session ${run.sessionId}, ${ending}.`;
  const callback = enqueue(store, {
    kind: 'agent',
    scope: session,
    orderId: `callback:${run.turnRunId ?? run.id}:${session.id}`,
    message: [heading, work, result?.trim()].filter(Boolean).join('\n\n'),
    delivery: 'steer',
    target: { session: session.id },
    // What the caller makes of the result is for whoever waits on the caller.
    ...(parent?.sessionId === session.id
      ? { continues: parent.id }
      : { parentRunId: run.parentRunId ?? undefined, depth: run.depth, timeoutMs: run.timeoutMs ?? undefined }),
  });
  store.run('UPDATE runs SET callbackOf = COALESCE(callbackOf, ?) WHERE id = ?', run.id, callback.id);
  store.run('UPDATE runs SET callbackRunId = ? WHERE id = ?', callback.id, run.id);
}
