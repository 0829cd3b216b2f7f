import { basename } from 'node:path';
import { UserError } from '../../errors.ts';
import { findRepository } from '../../git/checkout.ts';
import { isWithin } from '../../sandbox/paths.ts';
import type { Store } from '../../store/store.ts';
import { oneLine } from '../../text/plain.ts';
import type { Place } from '../actions/working-copy.ts';

/** A checkout of the user's that runs may borrow. */
export interface Workspace {
  name: string;
  /** The real path of its top folder. */
  path: string;
  board: string;
  project: string;
  /** The branch that it was on when it was added. */
  usualBranch: string;
}

const COLUMNS = 'name, path, board, project, usualBranch';
const NAME = /^[A-Za-z0-9][\w.-]{0,63}$/;

/** Oldest first. */
export function listWorkspaces(store: Store, scope?: { board: string; project: string }): Workspace[] {
  const all = store.all<Workspace>(`SELECT ${COLUMNS} FROM workspaces ORDER BY rowid`);
  return all.filter(({ board, project }) => !scope || (board === scope.board && project === scope.project));
}

export function workspaceAt(store: Store, root: string): Workspace | undefined {
  return store.get<Workspace>(`SELECT ${COLUMNS} FROM workspaces WHERE path = ?`, root);
}

/** With no name it gets its folder's. */
export function addWorkspace(store: Store, fields: Omit<Workspace, 'name'> & { name?: string }): Workspace {
  const { path, board, project, usualBranch } = fields;
  return store.transaction(() => {
    const all = listWorkspaces(store);
    const other = all.find((known) => isWithin(path, known.path) || isWithin(known.path, path));
    if (other?.path === path)
      throw new UserError(`${path} is registered already, as ${other.name} in ${other.project}.`);
    if (other) throw new UserError(`One of ${path} and ${other.path} lies in the other. Keep workspaces side by side.`);
    const isTaken = (name: string): boolean => all.some((known) => known.name === name);
    const name = fields.name ?? freeName(basename(path), isTaken);
    if (!NAME.test(name)) {
      throw new UserError(`"${oneLine(name)}" cannot name a workspace. Use up to 64 letters, digits, dots and dashes.`);
    }
    if (isTaken(name)) throw new UserError(`There is a workspace named ${name} already. Choose another --name.`);
    store.run(`INSERT INTO workspaces (${COLUMNS}) VALUES (?, ?, ?, ?, ?)`, name, path, board, project, usualBranch);
    return { name, path, board, project, usualBranch };
  });
}

export function removeWorkspace(store: Store, { path }: Workspace): void {
  store.run('DELETE FROM workspaces WHERE path = ?', path);
}

export async function placeOf(store: Store, { name, path, usualBranch }: Workspace): Promise<Place> {
  const repository = await findRepository(path);
  if (repository?.root === path) return { store, name, repository, usualBranch };
  throw new UserError(`${path} is no longer a checkout. Put it back, or run: vp workspace remove ${name}`);
}

function freeName(folder: string, isTaken: (name: string) => boolean): string {
  const stem =
    folder
      .replace(/[^\w.-]+/g, '-')
      .replace(/^[_.-]+/, '')
      .slice(0, 60) || 'checkout';
  let name = stem;
  for (let number = 2; isTaken(name); number++) name = `${stem}-${number}`;
  return name;
}
