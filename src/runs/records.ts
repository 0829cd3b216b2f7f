import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import type { Phase, SandboxKind } from '../config/config.ts';
import { UserError } from '../errors.ts';
import { ring } from '../store/owners.ts';
import type { Store } from '../store/store.ts';
import type { LaunchSettings } from './launch.ts';
import { recoverQueued } from './queue/states.ts';
import type { Scope } from './scope.ts';
import { transcriptFolder } from './transcript.ts';

export const RUN_KINDS = ['agent', 'setup', 'verify', 'command', 'waiter'] as const;
export const RUN_STATUSES = ['queued', 'running', 'completed', 'failed', 'cancelled', 'needs-input'] as const;

export interface Run {
  id: string;
  kind: Phase | 'command' | 'waiter';
  /** The agent's name, or the command. */
  title: string;
  status: (typeof RUN_STATUSES)[number];
  /** Why it is still queued, or that it waits for a person. */
  waiting: string | null;
  taskKey: string | null;
  board: string | null;
  project: string | null;
  repository: string | null;
  sessionId: string | null;
  /** Empty while it is queued. */
  owner: string;
  sandbox: SandboxKind | null;
  workspace: string | null;
  branch: string | null;
  orderId: string | null;
  triggerId: string | null;
  /** The run that delegated it, the one that began it all, and how many agents stand between it and a person. */
  parentRunId: string | null;
  rootRunId: string | null;
  depth: number;
  timeoutMs: number | null;
  delivery: 'steer' | 'queue' | null;
  /** The run whose live turn its message joined. That one has the transcript. */
  turnRunId: string | null;
  /** Where its result goes, and the run that took it there. */
  callbackSessionId: string | null;
  callbackRunId: string | null;
  /** The run whose result it carries. */
  callbackOf: string | null;
  exitCode: number | null;
  /** The agent's last words, or why the run was ended. */
  detail: string | null;
  createdAt: string;
  startedAt: string | null;
  finishedAt: string | null;
}

export type NewRun = Pick<Run, 'id' | 'kind' | 'title' | 'taskKey' | 'owner' | 'sandbox' | 'workspace'>;

/** Whose work a run is. */
export interface Origin {
  scope: Scope;
  sessionId?: string;
  branch?: string;
  /** What the runs that it starts inherit, besides the confinement in its config. */
  launch?: LaunchSettings;
}

export const RUN_FIELDS = `id, kind, title, status, waiting, taskKey, board, project, repository, sessionId, owner, sandbox,
  workspace, branch, orderId, triggerId, parentRunId, rootRunId, depth, timeoutMs, delivery, turnRunId, callbackSessionId,
  callbackRunId, callbackOf, exitCode, detail, createdAt, startedAt, finishedAt`;

/** SQL for the runs that agents may see. What a command printed on the host may be any of the user's secrets. */
export const SHOWN_TO_AGENTS = "NOT (kind IN ('command', 'waiter') AND sandbox IS 'none')";

export function newRunId(): string {
  return randomBytes(6).toString('hex');
}

/** Returns whether the run came through the queue, and so had its row already. */
export function recordStart(store: Store, run: NewRun, origin?: Origin): boolean {
  const sql = `INSERT INTO runs (id, kind, title, taskKey, owner, sandbox, workspace, board, project, repository, sessionId,
      branch, launch, status, createdAt, startedAt) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'running', ?14, ?14)
    ON CONFLICT (id) DO UPDATE SET sandbox = excluded.sandbox, workspace = excluded.workspace, launch = excluded.launch`;
  const { board = null, project = null, repository = null } = origin?.scope ?? {};
  const whose = [
    board,
    project,
    repository,
    origin?.sessionId ?? null,
    origin?.branch ?? null,
    origin?.launch ? JSON.stringify(origin.launch) : null,
  ];
  store.run(sql, run.id, run.kind, run.title, run.taskKey, run.owner, run.sandbox, run.workspace, ...whose, now());
  return store.get('SELECT 1 FROM runs WHERE id = ? AND queued', run.id) !== undefined;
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

export function recordLogSize(store: Store, id: string, bytes: number): void {
  store.run('UPDATE runs SET logBytes = ? WHERE id = ?', bytes, id);
}

export function readRun(store: Store, id: string): Run | undefined {
  return store.get<Run>(`SELECT ${RUN_FIELDS} FROM runs WHERE id = ?`, id);
}

/** By the start of its id, or the newest run of a card by the card's key. `within` is a calling agent's project. */
export function findRun(store: Store, reference: string, within?: Pick<Scope, 'board' | 'project'>): Run {
  const prefix = reference.trim().toLowerCase();
  const select = `SELECT ${RUN_FIELDS} FROM runs WHERE (?1 IS NULL OR (board = ?1 AND project = ?2 AND ${SHOWN_TO_AGENTS}))`;
  const project = [within?.board ?? null, within?.project ?? null];
  const [run, other] = /^[a-z]{1,3}-\d+$/.test(prefix)
    ? store.all<Run>(`${select} AND taskKey = ?3 ORDER BY rowid DESC LIMIT 1`, ...project, prefix.toUpperCase())
    : store.all<Run>(`${select} AND id >= ?3 AND id < ?4 LIMIT 2`, ...project, prefix, prefix && `${prefix}~`);
  if (other) throw new UserError(`Several runs start with "${reference}". Give more of the id.`);
  if (!run) throw new UserError(`There is no run "${reference}". \`vp task list\` shows them.`);
  return run;
}

export function scopeOf({ board, project, repository }: Run): Scope | undefined {
  return board === null || project === null || repository === null ? undefined : { board, project, repository };
}

export function elapsedMs({ startedAt, finishedAt }: Run): number {
  return startedAt === null ? 0 : Date.parse(finishedAt ?? now()) - Date.parse(startedAt);
}

export function isCancelRequested(store: Store, id: string): boolean {
  return store.get('SELECT 1 FROM runs WHERE id = ? AND cancelRequested', id) !== undefined;
}

/** Settles the runs of dead owners. Those runs died with them. */
export async function settleOrphans(store: Store): Promise<void> {
  const owners = store.all<{ owner: string }>("SELECT DISTINCT owner FROM runs WHERE status = 'running'");
  for (const { owner } of owners) {
    if (await ring(store, owner)) continue;
    recoverQueued(store, owner);
    const sql = `UPDATE runs SET status = 'failed', detail = 'Its worker died', finishedAt = ?
      WHERE owner = ? AND status = 'running'`;
    store.run(sql, now(), owner);
  }
}

/** Those that the daemon has yet to follow up are not done with. */
export function finishedRunIds(store: Store): string[] {
  return store.all<{ id: string }>('SELECT id FROM runs WHERE finishedAt NOT NULL AND NOT owed').map(({ id }) => id);
}

export function removeRuns(store: Store, ids: string[]): void {
  for (const id of ids) rmSync(transcriptFolder(store, id), { recursive: true, force: true });
  store.run('DELETE FROM runs WHERE id IN (SELECT value FROM json_each(?))', JSON.stringify(ids));
}

function now(): string {
  return new Date().toISOString();
}
