// What a daemon remembers of a board: the orders that it took, and the runs that it has still to report on.
import { timestamp } from '../../../board/embedded/rows.ts';
import type { ActionResult } from '../../../board/runners/link.ts';
import type { Store } from '../../../store/store.ts';

const KEEP_DAYS = 30;

export interface Seat {
  board: string;
  /** A key. */
  project: string;
}

interface Taken {
  runId: string | null;
  result: string | null;
}

const UNREPORTED = 'unreported_runs u CROSS JOIN runs r ON r.id = u.runId WHERE r.board = ?1';
/** A served board sees only the sessions that it started. The store's own sees every agent's run in the project. */
const IS_SHOWN = `(r.board = 'embedded' OR EXISTS (SELECT 1 FROM taken_orders t WHERE t.board = r.board AND t.sessionId = r.sessionId))`;

export function findTaken(store: Store, { board, project }: Seat, id: string): Taken | undefined {
  return store.get(
    'SELECT runId, result FROM taken_orders WHERE board = ? AND project = ? AND id = ?',
    board,
    project,
    id,
  );
}

export function noteTaken(store: Store, seat: Seat, id: string, run?: { id: string; sessionId: string | null }): void {
  const old = `DELETE FROM taken_orders WHERE takenAt < ? AND (sessionId IS NULL OR sessionId NOT IN (SELECT id FROM sessions))`;
  store.run(old, timestamp(-KEEP_DAYS * 86_400));
  const sql = 'INSERT INTO taken_orders (board, project, id, runId, sessionId, takenAt) VALUES (?, ?, ?, ?, ?, ?)';
  store.run(sql, seat.board, seat.project, id, run?.id ?? null, run?.sessionId ?? null, timestamp());
}

export function noteResult(store: Store, { board, project }: Seat, result: ActionResult): void {
  const sql = 'UPDATE taken_orders SET result = ? WHERE board = ? AND project = ? AND id = ?';
  store.run(sql, JSON.stringify(result), board, project, result.id);
}

/** The id that the board knows a run by, if it ordered it. */
export function orderOf(store: Store, runId: string): string | undefined {
  return store.get<{ id: string }>('SELECT id FROM taken_orders WHERE runId = ?', runId)?.id;
}

export function isOrderedSession(store: Store, { board, project }: Seat, id: string): boolean {
  return Boolean(
    store.get('SELECT 1 FROM taken_orders WHERE board = ? AND project = ? AND sessionId = ?', board, project, id),
  );
}

export function isShown(store: Store, { board, project }: Seat, runId: string): boolean {
  const sql = `SELECT 1 FROM runs r WHERE id = ? AND board = ? AND project = ? AND queued AND kind = 'agent' AND ${IS_SHOWN}`;
  return Boolean(store.get(sql, runId, board, project));
}

/** Oldest first. */
export function unreportedRuns(store: Store, { board, project }: Seat, limit: number): string[] {
  const sql = `SELECT r.id FROM ${UNREPORTED} AND r.project = ?2 AND ${IS_SHOWN} ORDER BY u.rowid LIMIT ?3`;
  return store.all<{ id: string }>(sql, board, project, limit).map(({ id }) => id);
}

export function projectsWithRuns(store: Store, board: string): string[] {
  return store
    .all<Seat>(`SELECT DISTINCT project FROM ${UNREPORTED} AND ${IS_SHOWN}`, board)
    .map(({ project }) => project);
}

export function hasUnreported(store: Store, board: string): boolean {
  return Boolean(store.get(`SELECT 1 FROM ${UNREPORTED} AND ${IS_SHOWN}`, board));
}

export function reportAgain(store: Store, runId: string): void {
  store.run('INSERT OR IGNORE INTO unreported_runs SELECT id FROM runs WHERE id = ?', runId);
}

export function noteReported(store: Store, runId: string): void {
  store.run('DELETE FROM unreported_runs WHERE runId = ?', runId);
}

/** For the runs that nobody is to hear of: those that the board does not see, or those of a project that it lacks. */
export function forgetRunsOf(store: Store, board: string, which: { unordered: true } | { project: string }): void {
  const sql = `SELECT r.id FROM ${UNREPORTED} AND iif(?2 IS NULL, NOT ${IS_SHOWN}, r.project = ?2)`;
  for (const { id } of store.all<{ id: string }>(sql, board, 'project' in which ? which.project : null))
    noteReported(store, id);
}
