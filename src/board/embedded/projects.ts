import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import type { Store } from '../../store/store.ts';
import { BoardError } from '../board.ts';
import type { Automation, Project } from '../records.ts';
import { pickProject } from '../rules.ts';
import { insert, timestamp, update, withoutNulls } from './rows.ts';

type ProjectRow = Project & { updatedAt: string };

const LETTERS = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'];

/** Oldest first. */
export function listProjects(store: Store): ProjectRow[] {
  return store
    .all<ProjectRow>(`SELECT id, key, title, summary, repositoryLocalPath, requiredApprovals, maxReviewRounds,
      createdAt, updatedAt FROM projects ORDER BY rowid`)
    .map(withoutNulls);
}

export function readProject(store: Store, reference: string): Project {
  return pickProject(listProjects(store), reference);
}

/** The project with this key or, given no key, the repository's first. It is created if there is none. */
export function ensureProject(store: Store, key: string | undefined, repository: string | undefined): Project {
  const projects = listProjects(store);
  const known = projects.find((project) => (key ? project.key === key : project.repositoryLocalPath === repository));
  if (known) return known;
  const title = (repository && basename(repository)) || key || 'Project';
  return createProject(store, { key: key ?? freeKey(title, projects), title, repositoryLocalPath: repository });
}

export function createProject(store: Store, fields: Omit<Project, 'id'> & { summary?: string }): Project {
  const { key } = fields;
  if (!/^[A-Z]{1,3}$/.test(key))
    throw new BoardError('invalid', `"${key}" is not a project's key. Use one to three capitals, A to Z.`);
  if (listProjects(store).some((project) => project.key === key))
    throw new BoardError('conflict', `The key ${key} is taken. Choose another.`);
  const id = randomUUID();
  const now = timestamp();
  insert(store, 'projects', { id, ...fields, createdAt: now, updatedAt: now });
  return readProject(store, id);
}

export function readAutomation(store: Store, projectId: string): Automation {
  const sql = 'SELECT pausedAt, pauseReason AS reason FROM projects WHERE id = ? AND pausedAt IS NOT NULL';
  const row = store.get<Omit<Automation, 'paused'>>(sql, projectId);
  return row ? { paused: true, ...withoutNulls(row) } : { paused: false };
}

export function pause(store: Store, reference: string, reason: string | undefined): Automation {
  const { id } = readProject(store, reference);
  const sql = 'UPDATE projects SET pausedAt = coalesce(pausedAt, ?), pauseReason = ? WHERE id = ?';
  store.run(sql, timestamp(), reason ?? null, id);
  return readAutomation(store, id);
}

export function resume(store: Store, reference: string): Automation {
  update(store, 'projects', readProject(store, reference).id, { pausedAt: null, pauseReason: null });
  return { paused: false };
}

/** `billing-api` gives BA and `shop` gives SHO. A taken key gets other letters at its end. */
function freeKey(title: string, projects: Project[]): string {
  const words = title
    .normalize('NFD')
    .replace(/\p{M}/gu, '')
    .toUpperCase()
    .match(/[A-Z]+/g) ?? ['P'];
  const best = (words.length > 1 ? words.map((word) => word[0]) : words).join('').slice(0, 3);
  const extend = (stem: string): string[] => LETTERS.map((letter) => stem + letter);
  const choices = [best, ...extend(best.slice(0, 2)), ...extend(best.slice(0, 1)).flatMap(extend)];
  const key = choices.find((choice) => !projects.some((project) => project.key === choice));
  if (key) return key;
  throw new BoardError('conflict', `Every project key that suits "${title}" is taken. Choose one with --project KEY.`);
}
