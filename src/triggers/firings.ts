import { removeRuns } from '../runs/records.ts';
import type { SqlValue, Store } from '../store/store.ts';
import { iso } from './trigger.ts';

/** One tick or event, and what came of it. */
export interface Firing {
  id: number;
  triggerId: string;
  /** `failure` and `repair` tell an agent of a failed command and of a tripped breaker. */
  cause: 'tick' | 'manual' | 'event' | 'failure' | 'repair' | 'lifetime';
  /** `started` has a run that is queued or live. `planning` has a card on its way to the board. */
  status: 'started' | 'planning' | 'planned' | 'completed' | 'failed' | 'cancelled' | 'skipped' | 'missed';
  dueAt: string;
  firedAt: string;
  /** Ticks in a row that were skipped or missed share a record. */
  count: number;
  runId: string | null;
  /** The run of the command or waiter, which is removed with this record. */
  commandRunId: string | null;
  card: string | null;
  detail: string | null;
}

export type Occasion = Pick<Firing, 'cause' | 'dueAt'> & Partial<Pick<Firing, 'commandRunId'>>;

const KEPT = 50;
const FIELDS = 'id, triggerId, cause, status, dueAt, firedAt, count, runId, commandRunId, card, detail';

export function selectFirings(store: Store, clause: string, ...values: SqlValue[]): Firing[] {
  return store.all<Firing>(`SELECT ${FIELDS} FROM firings WHERE ${clause}`, ...values);
}

/** Newest first. */
export function latestFirings(store: Store, triggerId: string, limit: number = KEPT): Firing[] {
  return selectFirings(store, 'triggerId = ? ORDER BY id DESC LIMIT ?', triggerId, limit);
}

export function openFirings(store: Store, triggerId: string): Firing[] {
  return selectFirings(store, "triggerId = ? AND status IN ('started', 'planning')", triggerId);
}

export function recordFiring(
  store: Store,
  triggerId: string,
  firing: Occasion & Pick<Firing, 'status'> & Partial<Firing> & { outbox?: string },
): void {
  const { cause, status, dueAt, count = 1, runId, commandRunId, detail, outbox } = firing;
  const sql = `INSERT INTO firings (triggerId, cause, status, dueAt, firedAt, count, runId, commandRunId, detail, outbox)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`;
  const optional = [runId, commandRunId, detail, outbox].map((value) => value ?? null);
  store.run(sql, triggerId, cause, status, dueAt, iso(Date.now()), count, ...optional);
}

/** Records a tick that started nothing. */
export function recordSkip(store: Store, triggerId: string, occasion: Occasion, detail: string): void {
  const [last] = latestFirings(store, triggerId, 1);
  if (last?.status !== 'skipped' || last.detail !== detail) {
    recordFiring(store, triggerId, { ...occasion, status: 'skipped', detail });
  } else store.run('UPDATE firings SET count = count + 1, firedAt = ? WHERE id = ?', iso(Date.now()), last.id);
}

export function closeFiring(
  store: Store,
  id: number,
  { status, detail, card }: Pick<Firing, 'status'> & Partial<Pick<Firing, 'detail' | 'card'>>,
): void {
  const sql = 'UPDATE firings SET status = ?, detail = ?, card = ?, outbox = NULL WHERE id = ?';
  store.run(sql, status, detail ?? null, card ?? null, id);
}

/** A command that runs every minute must not fill the store or the disk. Agents' runs expire as any other does. */
export function pruneFirings(store: Store, triggerId: string, kept: number = KEPT): void {
  const sql = `DELETE FROM firings WHERE triggerId = ?1 AND status NOT IN ('started', 'planning')
    AND id <= (SELECT id FROM firings WHERE triggerId = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2) RETURNING commandRunId`;
  const runs = store.all<Pick<Firing, 'commandRunId'>>(sql, triggerId, kept).flatMap((row) => row.commandRunId ?? []);
  if (runs.length > 0) removeRuns(store, runs);
}
