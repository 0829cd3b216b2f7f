// What becomes of orders when their machine says nothing.
import type { Store } from '../../../store/store.ts';
import { TOO_LATE } from '../../runners/link.ts';
import { timestamp } from '../rows.ts';
import { OFFLINE_SECONDS } from './machines.ts';

const LOST_MINUTES = 5;

const LOST = `EXISTS (SELECT 1 FROM machines m WHERE m.projectId = own.projectId AND m.id = machineId AND lastSeenAt < ?1)`;

/** Returns whether anything ended. A run that is only queued waits for its machine, unless it was cancelled. */
export function endLostOrders(store: Store): boolean {
  const since = timestamp(-LOST_MINUTES * 60);
  const silence = `Its machine has been silent for ${LOST_MINUTES} minutes.`;
  const runs = `UPDATE machine_runs AS own SET status = iif(cancelRequestedAt IS NULL, 'failed', 'cancelled'), detail = ?2,
      finishedAt = ?3 WHERE finishedAt IS NULL AND (status != 'queued' OR cancelRequestedAt NOT NULL) AND ${LOST}`;
  const actions = `UPDATE machine_actions AS own SET status = 'failed', text = ?2 WHERE text IS NULL AND status = 'taken' AND ${LOST}`;
  const ended = [
    store.run(runs, since, `${silence} If it comes back, it will say how the run ended.`, timestamp()),
    store.run(actions, since, `${silence} The action may or may not have been done: look at the workspace.`),
    expireActions(store),
  ];
  return ended.some(Boolean);
}

/** A reset must not strike long after it was ordered. */
export function expireActions(store: Store): number {
  const sql = `UPDATE machine_actions SET status = 'failed', text = ? WHERE text IS NULL AND status = 'waiting' AND createdAt < ?`;
  return store.run(sql, TOO_LATE, timestamp(-OFFLINE_SECONDS));
}

/** A machine is forgotten once its runs have expired. */
export function forgetOld(store: Store, keepDays: number): void {
  store.run('DELETE FROM machine_actions WHERE text NOT NULL AND createdAt < ?', timestamp(-86_400));
  const machines = `DELETE FROM machines AS m WHERE lastSeenAt < ? AND NOT EXISTS (
    SELECT 1 FROM machine_runs r WHERE r.projectId = m.projectId AND machineId = m.id)`;
  store.run(machines, timestamp(-keepDays * 86_400));
}
