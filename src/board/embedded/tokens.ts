// Tokens for a served board. Only a hash of each is stored; a secret of 256 random bits needs no slow one.
import { createHash, randomBytes, randomUUID } from 'node:crypto';
import type { Store } from '../../store/store.ts';
import { BoardError } from '../board.ts';
import type { Project } from '../records.ts';
import { listProjects } from './projects.ts';
import { insert, requireText, timestamp, update, withoutNulls } from './rows.ts';

export interface Token {
  id: string;
  name: string;
  projects: Pick<Project, 'id' | 'key' | 'title'>[];
  /** It stands for a person, and not for a worker. */
  person: boolean;
  createdAt: string;
  /** To the minute. */
  lastUsedAt?: string;
  revokedAt?: string;
}

type TokenRow = Omit<Token, 'projects' | 'person'> & { projectIds: string; person: number };

const SELECT = 'SELECT id, name, projectIds, person, createdAt, lastUsedAt, revokedAt FROM tokens';

export function createToken(
  store: Store,
  name: string,
  projectIds: string[],
  person = false,
): { item: Token; token: string } {
  const id = randomUUID();
  const token = `vbp_${randomBytes(32).toString('base64url')}`;
  const fields = { name: requireText('name', name), projectIds: projectList(store, projectIds) };
  insert(store, 'tokens', { id, ...fields, person: Number(person), hash: hashOf(token), createdAt: timestamp() });
  return { item: readToken(store, id), token };
}

/** Newest first. */
export function listTokens(store: Store): Token[] {
  const projects = listProjects(store).map(({ id, key, title }) => ({ id, key, title }));
  return store.all<TokenRow>(`${SELECT} ORDER BY rowid DESC`).map(({ projectIds, ...row }) => ({
    ...withoutNulls(row),
    person: row.person === 1,
    projects: projects.filter(({ id }) => projectIds.includes(id)),
  }));
}

export function editToken(store: Store, id: string, changes: { name?: string; projectIds?: string[] }): Token {
  const { name = readToken(store, id).name, projectIds } = changes;
  update(store, 'tokens', id, { name, projectIds: projectIds && projectList(store, projectIds) });
  return readToken(store, id);
}

export function revokeToken(store: Store, id: string): Token {
  update(store, 'tokens', id, { revokedAt: readToken(store, id).revokedAt ?? timestamp() });
  return readToken(store, id);
}

/** The live token that has this secret, which is noted as used. */
export function useToken(
  store: Store,
  secret: string,
): (Pick<Token, 'name' | 'person'> & { projectIds: string[] }) | undefined {
  const row = store.get<TokenRow>(`${SELECT} WHERE hash = ? AND revokedAt IS NULL`, hashOf(secret));
  if (!row) return undefined;
  if ((row.lastUsedAt ?? '') < timestamp(-60)) update(store, 'tokens', row.id, { lastUsedAt: timestamp() });
  return { name: row.name, person: row.person === 1, projectIds: JSON.parse(row.projectIds) };
}

export function hashOf(secret: string): string {
  return createHash('sha256').update(secret).digest('hex');
}

function readToken(store: Store, id: string): Token {
  const token = listTokens(store).find((candidate) => candidate.id === id);
  if (token) return token;
  throw new BoardError('not-found', `There is no token ${id}. See them with: vp board token list`);
}

function projectList(store: Store, ids: string[]): string {
  const known = listProjects(store).map(({ id }) => id);
  const unknown = ids.find((id) => !known.includes(id));
  if (unknown !== undefined) throw new BoardError('not-found', `There is no project with the id "${unknown}".`);
  return JSON.stringify([...new Set(ids)]);
}
