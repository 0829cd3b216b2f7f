import { isDiskFull, messageOf } from '../../errors.ts';
import { onDeparture } from '../../runs/daemon/departure.ts';
import { expireRunsIfDue } from '../../runs/expiry.ts';
import { callBack } from '../../runs/queue/callback.ts';
import { markCancelled } from '../../runs/queue/cancel.ts';
import { DAEMON_DIED } from '../../runs/queue/states.ts';
import { type Run, readRun, scopeOf } from '../../runs/records.ts';
import { postNotice } from '../../runs/requests/notices.ts';
import type { DaemonContext } from './context.ts';

const WAITERS = 'SELECT DISTINCT waiter FROM runs WHERE waiter NOT NULL';
// Its parent was stopped while it waited, as a cancelled card's agent is, and there is no session to take the result.
const FORSAKEN = `SELECT child.id FROM runs child JOIN runs parent ON parent.id = child.parentRunId
  WHERE child.waiter = ? AND parent.sessionId IS NULL AND parent.status = 'cancelled' AND child.callbackSessionId IS NULL`;

/** Does what an ended run owes, exactly once: its callback or notice, and whatever the duties make of it. */
export class FollowUps {
  readonly #context: DaemonContext;
  readonly #listeners = new Set<(run: Run) => void>();
  readonly #watched = new Map<string, () => void>();
  readonly #left = new Set<string>();

  constructor(context: DaemonContext) {
    this.#context = context;
  }

  onRunEnded(listener: (run: Run) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  settle(): void {
    const { store, config } = this.#context;
    this.#watchWaiters();
    // A command that waits takes the result itself. The callback is for when it leaves without.
    const owed = store.all<{ id: string }>(
      'SELECT id FROM runs INDEXED BY runs_owed WHERE owed AND waiter IS NULL ORDER BY finishedAt',
    );
    for (const { id } of owed) {
      store.transaction(() => {
        const run = readRun(store, id);
        if (!run || store.run('UPDATE runs SET owed = 0 WHERE id = ? AND owed', id) === 0) return;
        for (const step of [this.#tell, ...this.#listeners]) this.#try(step, run);
      });
    }
    if (owed.length > 0) expireRunsIfDue(store, config.logs);
  }

  close(): void {
    for (const stop of this.#watched.values()) stop();
  }

  readonly #tell = (run: Run): void => {
    const { store, emit } = this.#context;
    callBack(store, run);
    if (run.kind === 'agent' || run.status !== 'completed')
      emit({ type: 'notice', text: `Run ${run.id}: ${run.status}` });
    const scope = scopeOf(run);
    if (!scope || run.detail !== DAEMON_DIED || run.callbackSessionId || run.triggerId) return;
    const text = `The daemon died during run ${run.id} of ${run.title}. To carry on: vp task create --session-id ${run.sessionId} "Carry on"`;
    postNotice(store, { scope, text, runId: run.id, dedupeKey: `died:${run.id}` });
  };

  /** One bad row must not hold up the others, nor every later start. */
  #try(step: (run: Run) => void, run: Run): void {
    try {
      step(run);
    } catch (error) {
      if (isDiskFull(error)) throw error;
      this.#context.emit({ type: 'notice', text: `Could not follow up run ${run.id}: ${messageOf(error)}` });
    }
  }

  #watchWaiters(): void {
    const { store, dispatch } = this.#context;
    for (const waiter of this.#left) {
      for (const { id } of store.all<{ id: string }>(FORSAKEN, waiter)) markCancelled(store, id);
      store.run('UPDATE runs SET waiter = NULL WHERE waiter = ?', waiter);
      this.#left.delete(waiter);
      this.#watched.delete(waiter);
    }
    for (const { waiter } of store.all<{ waiter: string }>(WAITERS)) {
      if (this.#watched.has(waiter)) continue;
      const forget = (): void => {
        this.#left.add(waiter);
        dispatch();
      };
      this.#watched.set(waiter, onDeparture(store, waiter, forget));
    }
  }
}
