import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import type { Phase, SandboxKind } from '../config/config.ts';
import { UserError } from '../errors.ts';
import { ring } from '../store/owners.ts';
import type { Store } from '../store/store.ts';
import type { Scope } from './scope.ts';
import { transcriptFolder } from './transcript.ts';

export interface Run {
  id: string;
  kind: Phase;
  /** The agent's name, or the command. */
  title: string;
  taskKey: string | null;
  owner: string;
  sandbox: SandboxKind;
  workspace: string;
  status: 'running' | 'completed' | 'failed' | 'cancelled';
  exitCode: number | null;
  /** The agent's last words, or why the run was ended. */
  detail: string | null;
  startedAt: string;
  finishedAt: string | null;
}

export type NewRun = Pick<Run, 'id' | 'kind' | 'title' | 'taskKey' | 'owner' | 'sandbox' | 'workspace'>;

const FIELDS = 'id, kind, title, taskKey, owner, sandbox, workspace, status, exitCode, detail, startedAt, finishedAt';

/** Whose work a run is. */
export interface Origin {
  scope: Scope;
  sessionId?: string;
}

export function newRunId(): string {
  return randomBytes(6).toString('hex');
}

export function recordStart(store: Store, run: NewRun, origin?: Origin): void {
  const sql = `INSERT INTO runs
    (id, kind, title, taskKey, owner, sandbox, workspace, board, project, repository, sessionId, status, startedAt)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'running', ?)`;
  const { board = null, project = null, repository = null } = origin?.scope ?? {};
  const whose = [board, project, repository, origin?.sessionId ?? null];
  store.run(sql, run.id, run.kind, run.title, run.taskKey, run.owner, run.sandbox, run.workspace, ...whose, now());
}

export function recordEnd(
  store: Store,
  id: string,
  end: Pick<Run, 'status' | 'exitCode' | 'detail'>,
  bytes: number,
): void {
  const sql = 'UPDATE runs SET status = ?, exitCode = ?, detail = ?, logBytes = ?, finishedAt = ? WHERE id = ?';
  store.run(sql, end.status, end.exitCode, end.detail?.slice(0, 4000) ?? null, bytes, now(), id);
}

/** Newest first. */
export function listRuns(store: Store, { limit, agent }: { limit: number; agent?: string }): Run[] {
  const sql = `SELECT ${FIELDS} FROM runs WHERE ?1 IS NULL OR (kind = 'agent' AND title = ?1) ORDER BY rowid DESC LIMIT ?2`;
  return store.all<Run>(sql, agent ?? null, limit);
}

/** By the start of its id, or the newest run of a card by the card's key. */
export function findRun(store: Store, reference: string): Run {
  const prefix = reference.trim().toLowerCase();
  const [run, other] = /^[a-z]{1,3}-\d+$/.test(prefix)
    ? store.all<Run>(`SELECT ${FIELDS} FROM runs WHERE taskKey = ? ORDER BY rowid DESC LIMIT 1`, prefix.toUpperCase())
    : store.all<Run>(`SELECT ${FIELDS} FROM runs WHERE id >= ? AND id < ? LIMIT 2`, prefix, prefix && `${prefix}~`);
  if (other) throw new UserError(`Several runs start with "${reference}". Give more of the id.`);
  if (!run) throw new UserError(`There is no run "${reference}". \`vp task list\` shows them.`);
  return run;
}

export function elapsedMs({ startedAt, finishedAt }: Run): number {
  return Date.parse(finishedAt ?? now()) - Date.parse(startedAt);
}

export async function requestCancel(store: Store, run: Run): Promise<void> {
  store.run('UPDATE runs SET cancelRequested = 1 WHERE id = ?', run.id);
  await ring(store, run.owner);
}

export function isCancelRequested(store: Store, id: string): boolean {
  return store.get('SELECT 1 FROM runs WHERE id = ? AND cancelRequested', id) !== undefined;
}

/** Marks the runs of dead owners as failed. Those runs died with them. */
export async function settleOrphans(store: Store): Promise<void> {
  const owners = store.all<{ owner: string }>("SELECT DISTINCT owner FROM runs WHERE status = 'running'");
  for (const { owner } of owners) {
    if (await ring(store, owner)) continue;
    const sql = `UPDATE runs SET status = 'failed', detail = 'Its worker died', finishedAt = ?
      WHERE owner = ? AND status = 'running'`;
    store.run(sql, now(), owner);
  }
}

export function finishedRunIds(store: Store): string[] {
  return store.all<{ id: string }>("SELECT id FROM runs WHERE status != 'running'").map(({ id }) => id);
}

export function removeRuns(store: Store, ids: string[]): void {
  for (const id of ids) rmSync(transcriptFolder(store, id), { recursive: true, force: true });
  store.run('DELETE FROM runs WHERE id IN (SELECT value FROM json_each(?))', JSON.stringify(ids));
}

function now(): string {
  return new Date().toISOString();
}
