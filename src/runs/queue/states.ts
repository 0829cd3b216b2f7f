// How a queued run moves on. Each write names the state that it leaves, so of two writers only one wins.
import { utimes } from 'node:fs';
import type { Store } from '../../store/store.ts';
import { formatDuration } from '../../text/duration.ts';
import { noteInTranscript, transcriptFolder } from '../transcript.ts';

export interface Ending {
  status: 'completed' | 'failed' | 'cancelled' | 'needs-input';
  /** The agent's last words, or why the run was ended. */
  detail: string;
  exitCode?: number | null;
  /** Where its work is. */
  work?: string;
}

export const DAEMON_DIED = 'The daemon died during this run.';
/** Starts the reason of a run that waits for a person to mend something. */
export const HELD = 'held by a fault: ';
export const CANCELLED: Ending = { status: 'cancelled', detail: 'Cancelled on request.' };

const LONGEST_DETAIL = 4000;
const LONGEST_RESULT = 100_000;

/** `turnRunId` is the run whose live turn this one joins. False when it is no longer queued. */
export function begin(store: Store, id: string, owner: string, turnRunId: string | null = null): boolean {
  const sql = `UPDATE runs SET status = 'running', owner = ?, turnRunId = ?, waiting = NULL, startedAt = ?
    WHERE id = ? AND status = 'queued'`;
  return store.run(sql, owner, turnRunId, new Date().toISOString(), id) > 0;
}

/** `sent`: the message is about to be handed over. `heard`: the agent has it for certain. */
export function noteStage(store: Store, id: string, stage: 'sent' | 'heard'): void {
  store.run("UPDATE runs SET stage = ? WHERE id = ? AND status = 'running'", stage, id);
}

export function noteWaiting(store: Store, id: string, waiting: string | null): void {
  const sql = 'UPDATE runs SET waiting = ?1 WHERE id = ?2 AND finishedAt IS NULL AND waiting IS NOT ?1';
  // Whoever follows the run watches this folder. With no follower there may be none.
  if (store.run(sql, waiting, id) > 0) utimes(transcriptFolder(store, id), new Date(), new Date(), () => {});
}

/** Puts a run back in its old place. If its message was sent, the next turn is told that it may be a repeat. */
export function requeue(store: Store, id: string, waiting: string | null): void {
  const sql = `UPDATE runs SET status = 'queued', owner = '', turnRunId = NULL, startedAt = NULL, waiting = ?,
    repeats = repeats + (stage IS NOT NULL), stage = NULL WHERE id = ? AND finishedAt IS NULL`;
  store.run(sql, waiting, id);
}

/** For a message that a live turn never saw. It now waits for a turn of its own. */
export function fallBack(store: Store, id: string): void {
  store.transaction(() => {
    store.run("UPDATE runs SET delivery = 'queue', stage = NULL WHERE id = ?", id);
    requeue(store, id, null);
  });
}

/** Gives a run, or all that shared a turn, the final state unless it has one. The daemon then owes a follow-up. */
export function endRun(store: Store, ids: string | string[], { status, detail, exitCode = null, work }: Ending): void {
  function end(id: string): boolean {
    const sql = `UPDATE runs SET status = ?, detail = ?, exitCode = COALESCE(?, exitCode), waiting = NULL, owed = 1,
      finishedAt = ? WHERE id = ? AND finishedAt IS NULL`;
    const short = detail.slice(0, LONGEST_DETAIL).toWellFormed();
    if (store.run(sql, status, short, exitCode, new Date().toISOString(), id) === 0) return false;
    const result = detail.slice(0, LONGEST_RESULT).toWellFormed();
    store.run('UPDATE messages SET result = ?, work = ? WHERE runId = ?', result, work ?? null, id);
    return true;
  }
  const line = `Run ${status}${status === 'completed' ? '' : `: ${detail.slice(0, 500)}`}`;
  for (const id of store.transaction(() => [ids].flat().filter(end))) {
    // This write wakes a follower, which must find the transaction that we may be in committed.
    queueMicrotask(() => noteInTranscript(store, id, line));
  }
}

export function outputOf(store: Store, id: string): { result: string | null; work: string | null } {
  return store.get('SELECT result, work FROM messages WHERE runId = ?', id) ?? { result: null, work: null };
}

export function timedOut(ms: number): string {
  return `Timed out after ${formatDuration(ms)}.`;
}

/** Settles the queued runs that a dead daemon had begun. A message that may not have arrived is sent once more. */
export function recoverQueued(store: Store, owner: string): void {
  store.transaction(() => {
    const sql = `SELECT id, cancelRequested, kind = 'agent' AND (stage IS NULL OR (stage = 'sent' AND replays = 0)) AS again
      FROM runs WHERE owner = ? AND status = 'running' AND queued`;
    for (const { id, cancelRequested, again } of store.all<{ id: string; cancelRequested: number; again: number }>(
      sql,
      owner,
    )) {
      if (cancelRequested) endRun(store, id, CANCELLED);
      else if (!again) endRun(store, id, { status: 'failed', detail: DAEMON_DIED });
      else {
        store.run('UPDATE runs SET replays = replays + (stage IS NOT NULL) WHERE id = ?', id);
        requeue(store, id, null);
      }
    }
  });
}
