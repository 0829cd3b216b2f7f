import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { UserError } from '../../errors.ts';
import type { Store } from '../../store/store.ts';
import type { LaunchSettings } from '../launch.ts';
import type { Scope } from '../scope.ts';

/** One conversation with an agent, and the place where it works. */
export interface Session extends Scope {
  id: string;
  title: string;
  /** A backend or a named agent. */
  agent: string;
  model: string | null;
  reasoningEffort: string | null;
  visible: boolean;
  /** In a registered checkout, null until the first turn when none was named. */
  branch: string | null;
  /** Null until the first turn, when none was named. */
  base: string | null;
  /** The branch whose work it starts from: that of the run that delegated. */
  startsFrom: string | null;
  /** The registered checkout that it works in, or '' while any will do. Null for a worktree of its own. */
  workspace: string | null;
  launch: LaunchSettings;
  /** The agent's own id for the conversation, and the backend that gave it. */
  nativeId: string | null;
  backend: string | null;
  /** The id of a session, or the key of a card. */
  forkOf: string | null;
  forkPoint: ForkPoint | null;
  createdAt: string;
  updatedAt: string;
}

/** The source's conversation, and the tip of its branch if it had one, when a fork was asked for. */
export interface ForkPoint {
  nativeId: string;
  commit?: string;
}

type Row = Omit<Session, 'visible' | 'launch' | 'forkPoint'> & { visible: number; launch: string; forkPoint: string };
type Project = Pick<Scope, 'board' | 'project'>;
export type SessionChange = Partial<
  Pick<Session, 'title' | 'visible' | 'branch' | 'base' | 'startsFrom' | 'workspace' | 'nativeId' | 'backend'> & {
    unsaved: boolean;
  }
>;

const FIELDS = `id, title, board, project, repository, agent, model, reasoningEffort, visible, branch, base, startsFrom,
  workspace, launch, nativeId, backend, forkOf, forkPoint, createdAt, updatedAt`;
const IN_PROJECT = '(?1 IS NULL OR (board = ?1 AND project = ?2))';

export function newSessionId(): string {
  return randomBytes(6).toString('hex');
}

export function addSession(store: Store, session: Session): void {
  const row: Row = {
    ...session,
    visible: Number(session.visible),
    launch: JSON.stringify(session.launch),
    forkPoint: JSON.stringify(session.forkPoint),
  };
  const columns = Object.keys(row);
  store.run(`INSERT INTO sessions (${columns}) VALUES (${columns.map(() => '?')})`, ...Object.values(row));
}

export function updateSession(store: Store, id: string, change: SessionChange): void {
  const entries = Object.entries({ ...change, updatedAt: new Date().toISOString() }).filter(
    ([, to]) => to !== undefined,
  );
  const values = entries.map(([, value]) => (typeof value === 'boolean' ? Number(value) : value));
  store.run(`UPDATE sessions SET ${entries.map(([column]) => `${column} = ?`)} WHERE id = ?`, ...values, id);
}

export function readSession(store: Store, id: string): Session | undefined {
  const row = store.get<Row>(`SELECT ${FIELDS} FROM sessions WHERE id = ?`, id);
  return row && fromRow(row);
}

/** By the start of its id, which may be written as a reference, `#<id>`. */
export function findSession(store: Store, reference: string, within?: Project): Session {
  const prefix = reference
    .trim()
    .toLowerCase()
    .replace(/^#<(.*)>$/, '$1');
  const sql = `SELECT ${FIELDS} FROM sessions WHERE id >= ?3 AND id < ?4 AND ${IN_PROJECT} LIMIT 2`;
  const [row, other] = store.all<Row>(sql, ...valuesOf(within), prefix, prefix && `${prefix}~`);
  if (other) throw new UserError(`Several sessions start with "${reference}". Give more of the id.`);
  if (!row) throw new UserError(`There is no session "${reference}". \`vp session list --all\` shows them.`);
  return fromRow(row);
}

/** The most recently used first. */
export function listSessions(store: Store, within?: Project, { hidden = false, limit = 100 } = {}): Session[] {
  const sql = `SELECT ${FIELDS} FROM sessions WHERE ${IN_PROJECT} AND (visible OR ?3) ORDER BY updatedAt DESC LIMIT ?4`;
  return store.all<Row>(sql, ...valuesOf(within), Number(hidden), limit).map(fromRow);
}

/** Where the agent keeps its native history. */
export function sessionDirectory(store: Store, id: string): string {
  return join(store.directory, 'sessions', id);
}

export function ownBranch(id: string): string {
  return `vp-session-${id}`;
}

function valuesOf(within: Project | undefined): (string | null)[] {
  return [within?.board ?? null, within?.project ?? null];
}

function fromRow(row: Row): Session {
  return {
    ...row,
    visible: row.visible === 1,
    launch: JSON.parse(row.launch) as LaunchSettings,
    forkPoint: JSON.parse(row.forkPoint) as ForkPoint | null,
  };
}
