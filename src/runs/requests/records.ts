import { randomBytes } from 'node:crypto';
import { timestamp, withoutNulls } from '../../board/embedded/rows.ts';
import type { InboxRequest, RequestStatus } from '../../board/requests.ts';
import type { SqlValue, Store } from '../../store/store.ts';
import type { Scope } from '../scope.ts';

export interface StoredRequest extends InboxRequest, Scope {
  sessionId?: string;
  /** The process whose run waits, on this machine. */
  owner?: string;
  /** The name of the token that filed it, when it came from another machine. */
  filedBy?: string;
  /** The status that the served board last heard of. */
  told?: RequestStatus;
}

export type NewRequest = Omit<StoredRequest, 'id' | 'createdAt'> & { id?: string; dedupeKey?: string };

/** SQL for a request that can be answered at the time in the first parameter. */
export const ANSWERABLE = `closedAt IS NULL AND (status != 'waiting' OR aliveUntil IS NULL OR aliveUntil >= ?1)`;

const KEPT_SECONDS = 30 * 86_400;

const COLUMNS = `id kind status board project repository text choices tool taskKey runId sessionId owner machine filedBy
  dedupeKey createdAt expiresAt aliveUntil`.split(/\s+/);

/** Returns the id. Adds nothing when the id or the `dedupeKey` is known. */
export function fileRequest(store: Store, request: NewRequest): string {
  const id = request.id ?? randomBytes(5).toString('hex');
  const row: Record<string, SqlValue | undefined> = {
    ...request,
    id,
    choices: JSON.stringify(request.choices),
    createdAt: timestamp(),
  };
  store.transaction(() => {
    store.run('DELETE FROM requests WHERE closedAt < ?', timestamp(-KEPT_SECONDS));
    const sql = `INSERT INTO requests (${COLUMNS}) VALUES (${COLUMNS.map(() => '?')}) ON CONFLICT DO NOTHING`;
    store.run(sql, ...COLUMNS.map((name) => row[name] ?? null));
  });
  return id;
}

export function selectRequests(store: Store, where: string, ...values: SqlValue[]): StoredRequest[] {
  return store
    .all<Omit<StoredRequest, 'choices'> & { choices: string }>(`SELECT * FROM requests WHERE ${where}`, ...values)
    .map((row) => ({ ...withoutNulls(row), choices: JSON.parse(row.choices) }));
}

export function readRequest(store: Store, id: string): StoredRequest | undefined {
  return selectRequests(store, 'id = ?', id)[0];
}

/** Closes a request that is still open, and says whether it was. So the first to decide is the only one. */
export function closeRequest(
  store: Store,
  id: string,
  {
    status,
    answer,
    lasting,
    pattern,
    closedBy,
  }: Pick<InboxRequest, 'status' | 'answer' | 'lasting' | 'pattern' | 'closedBy'>,
): boolean {
  const sql = `UPDATE requests SET status = ?, answer = ?, lasting = ?, pattern = ?, closedBy = ?, closedAt = ?
    WHERE id = ? AND closedAt IS NULL`;
  const given = [answer, lasting, pattern, closedBy].map((value) => value ?? null);
  return store.run(sql, status, ...given, timestamp(), id) > 0;
}

/** A card keeps its own question, so its request is closed, and stays only to give that question its id and choices. */
export function parkRequest(store: Store, id: string): void {
  const sql = `UPDATE requests SET status = 'parked', expiresAt = NULL, aliveUntil = NULL,
    closedAt = iif(taskKey IS NULL, NULL, ?) WHERE id = ? AND status = 'waiting'`;
  store.run(sql, timestamp(), id);
}

/** Whether the project's latest request went unanswered, within the last hour. */
export function seemsAway(store: Store, { board, project }: Scope): boolean {
  const sql = `SELECT status FROM requests WHERE rowid > (SELECT max(rowid) - 1000 FROM requests)
    AND +board = ? AND +project = ? AND createdAt > ? AND kind != 'notice' AND status NOT IN ('waiting', 'withdrawn')
    ORDER BY rowid DESC LIMIT 1`;
  const latest = store.get<Pick<InboxRequest, 'status'>>(sql, board, project, timestamp(-3600));
  return latest?.status === 'parked' || latest?.status === 'expired';
}

/** The id under which a served board keeps its copy, since the worker that asked may share its store. */
export function copyId(id: string): string {
  return `${id}@`;
}

/** As people know it, and without this machine's paths and processes. */
export function shown(request: StoredRequest): InboxRequest {
  const id = request.id.replace(/@$/, '');
  const { kind, status, project, text, choices, tool, taskKey, runId, machine, createdAt } = request;
  const { expiresAt, aliveUntil, answer, lasting, pattern, closedBy } = request;
  const about = { id, kind, status, project, text, choices, tool, taskKey, runId, machine, createdAt };
  return { ...about, expiresAt, aliveUntil, answer, lasting, pattern, closedBy };
}
