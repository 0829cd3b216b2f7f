import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Board } from '../board/board.ts';
import type { Project } from '../board/records.ts';
import { isAllowed, notAllowedMessage } from '../config/allowed-dirs.ts';
import { expandPath, type Paths } from '../config/paths.ts';
import { UserError } from '../errors.ts';
import { findRepository, type Repository } from '../git/checkout.ts';
import type { Store } from '../store/store.ts';
import { oneLine } from '../text/plain.ts';
import { branchOf } from '../workspaces/actions/switch.ts';
import type { Place } from '../workspaces/actions/working-copy.ts';
import { readHead } from '../workspaces/checkout/head.ts';
import { Furnishing } from '../workspaces/furnishing.ts';
import { listWorkspaces, placeOf, type Workspace, workspaceAt } from '../workspaces/registered/records.ts';
import { findRegistered, listRegistered, type Registration } from '../workspaces/registry.ts';
import { findProject } from './board.ts';
import { isClone } from './clones.ts';
import { findCardPlace } from './shell-card.ts';

export interface TargetRequest {
  store: Store;
  board(): Promise<Board>;
  /** Only this project's workspaces and cards can be named, and no other path. */
  confinedTo?: string;
}

export interface Target {
  place: Place;
  /** For a kept worktree: the checkout that it was made from. */
  madeFrom?: string;
  project(): Promise<Project>;
}

/** A registered checkout by its name or path, or a kept worktree by its path or card. With none, the one that we are in. */
export async function findTarget(
  request: TargetRequest & { paths: Paths },
  given: string | undefined,
): Promise<Target> {
  const { store, confinedTo } = request;
  const own = listWorkspaces(
    store,
    confinedTo ? { board: (await request.board()).id, project: confinedTo } : undefined,
  );
  const named = own.find(({ name, path }) => name === given || path === given);
  if (named) return registered(request, named);

  const path = expandPath(given ?? '.');
  if (given && /^[a-z]{1,3}-\d+$/i.test(given)) return ofCard(request, given);
  const found = !confinedTo && existsSync(path) && (await enclosing(request, realpathSync(path)));
  if (found && (given === undefined || found.place.repository.root === realpathSync(path))) {
    // Anything can look like a card's worktree, with a config of its own making.
    const { madeFrom } = found;
    if (!madeFrom || isAllowed(request.paths, madeFrom) || isClone(request.paths, madeFrom)) return found;
    throw new UserError(notAllowedMessage(madeFrom));
  }
  const names = own.length > 0 ? `Name one of ${own.map(({ name }) => name).join(', ')}, or a card. ` : '';
  throw new UserError(
    `${given === undefined ? path : `"${oneLine(given)}"`} is not a registered checkout or a kept worktree. ` +
      `${names}To register a checkout: vp workspace add PATH`,
  );
}

/** The outermost wins, so a repository that an agent made inside one is never taken for the user's. */
export async function enclosing(request: TargetRequest, path: string): Promise<Target | undefined> {
  const folders = [path];
  for (let folder = path; folder !== dirname(folder); folder = dirname(folder)) folders.unshift(dirname(folder));
  for (const folder of folders.filter((folder) => existsSync(join(folder, '.git')))) {
    const repository = await findRepository(folder).catch(() => undefined);
    const worktree = repository && listRegistered(repository).find((entry) => folders.includes(entry.path));
    if (worktree) return kept(request, repository, worktree);
    const workspace = workspaceAt(request.store, folder);
    if (workspace) return registered(request, workspace);
  }
  return undefined;
}

async function registered(request: TargetRequest, workspace: Workspace): Promise<Target> {
  return {
    place: await placeOf(request.store, workspace),
    async project() {
      const board = await request.board();
      if (board.id === workspace.board) return findProject(board, workspace.project, undefined);
      throw new UserError(
        `${workspace.name} was added for the board "${workspace.board}", and this is "${board.id}". Remove it, and add it again.`,
      );
    },
  };
}

async function ofCard(request: TargetRequest, key: string): Promise<Target> {
  const { confinedTo } = request;
  if (confinedTo && !key.toUpperCase().startsWith(`${confinedTo}-`))
    throw new UserError(`${key} is not a card of ${confinedTo}.`);
  const { task, repository, branch } = await findCardPlace(await request.board(), key, undefined);
  const worktree = findRegistered(repository, branch);
  if (!worktree) throw new UserError(`${task.key} has no kept worktree. Its work is on the branch ${branch}.`);
  return kept(request, repository, worktree, task.key);
}

async function kept(
  request: TargetRequest,
  repository: Repository,
  worktree: Registration,
  key?: string,
): Promise<Target> {
  const { store } = request;
  const { branch, path, gitDir, complete } = worktree;
  if (!complete || !existsSync(path)) throw new UserError(`The worktree ${path} is half made or gone. Run: vp clean`);
  return {
    madeFrom: repository.root,
    place: {
      store,
      name: key ?? branch,
      repository: { ...repository, root: path, gitDir },
      usualBranch: branchOf((await readHead(repository)).ref) ?? 'main',
      card: { branch, provided: new Furnishing(store.directory, repository, worktree).entries },
    },
    async project() {
      const reference = key?.replace(/-\d+$/, '') ?? workspaceAt(store, repository.root)?.project;
      return findProject(await request.board(), reference, repository.root);
    },
  };
}
