import { existsSync, realpathSync } from 'node:fs';
import type { Board } from '../board/board.ts';
import { isEmbedded } from '../board/embedded/embedded-board.ts';
import type { Project } from '../board/records.ts';
import { expandPath } from '../config/paths.ts';
import { UserError } from '../errors.ts';
import { findRepository, type Repository } from '../git/checkout.ts';
import { REMOTE } from '../git/clone.ts';
import { readSettings } from '../git/settings.ts';
import { ringAll } from '../store/owners.ts';
import type { Store } from '../store/store.ts';
import { oneLine } from '../text/plain.ts';
import { branchOf } from '../workspaces/actions/switch.ts';
import { readHead } from '../workspaces/checkout/head.ts';
import { holdCheckout } from '../workspaces/checkout/hold.ts';
import { hasUnsavedRun } from '../workspaces/fence.ts';
import { addWorkspace, listWorkspaces, removeWorkspace, type Workspace } from '../workspaces/registered/records.ts';
import { findOrCreateProject } from './board.ts';
import { enclosing } from './workspace-target.ts';

/** The checkout that holds a folder, if it is one that could be registered. */
export async function requireRegistrable(store: Store, board: Board, given: string): Promise<Repository> {
  const path = expandPath(given);
  const repository = await findRepository(path);
  if (!repository) throw new UserError(`${path} is not in a git checkout. Clone the repository, and name the clone.`);
  const known = await enclosing({ store, board: async () => board }, realpathSync(path));
  if (known?.place.card) throw new UserError(`${path} is in a card's worktree, which needs no registering.`);
  if (known) throw new UserError(`${known.place.repository.root} is registered already, as ${known.place.name}.`);
  if (repository.root === repository.commonDir)
    throw new UserError(`${path} is a bare repository. Name a clone of it.`);
  return repository;
}

export async function registerWorkspace(
  store: Store,
  board: Board,
  repository: Repository,
  flags: { name?: string; project?: string },
): Promise<Workspace> {
  const reference = flags.project ?? (await projectOfSibling(store, board, repository));
  const { key } = await findOrCreateProject(board, reference, repository.root);
  const usualBranch = branchOf((await readHead(repository)).ref) ?? 'main';
  const added = addWorkspace(store, {
    name: flags.name,
    path: repository.root,
    board: board.id,
    project: key,
    usualBranch,
  });
  await ringAll(store);
  return added;
}

/** Forgets a checkout, and leaves its files alone. It need not exist any more. */
export async function unregisterWorkspace(store: Store, given: string): Promise<Workspace> {
  const named = expandPath(given);
  const all = listWorkspaces(store);
  const workspace =
    all.find(({ name }) => name === given) ??
    all.find(({ path }) => path === (existsSync(named) ? realpathSync(named) : named));
  if (!workspace) throw new UserError(`There is no workspace "${oneLine(given)}". See: vp workspace list`);
  const { name, path } = workspace;
  const hold = await holdCheckout(store, path);
  if (!hold) throw new UserError(`A run is at work in ${name}. Wait for it to end, or cancel it; see: vp task list`);
  try {
    if (existsSync(path) && hasUnsavedRun(store.directory, path)) {
      throw new UserError(
        `The last run in ${name} was cut short. Bring its commits back first: vp workspace show ${name}`,
      );
    }
    removeWorkspace(store, workspace);
  } finally {
    hold.release();
  }
  await ringAll(store);
  return workspace;
}

/** A second checkout joins the project of the first: of its own repository, or of a clone of the same origin. */
async function projectOfSibling(store: Store, board: Board, repository: Repository): Promise<string | undefined> {
  const projects: Project[] = isEmbedded(board) ? await board.projects() : [];
  const known = [
    ...projects.flatMap(({ key, repositoryLocalPath: path }) => (path ? { project: key, path } : [])),
    ...listWorkspaces(store).filter((workspace) => workspace.board === board.id),
  ];
  const own = known.find(({ path }) => path === repository.root);
  if (own) return own.project;
  const originOf = async (of: Repository): Promise<string | undefined> =>
    (await readSettings(of)).get(`remote.${REMOTE}.url`)?.replace(/^file:\/\/|(\.git)?\/*$/g, '');
  const origin = await originOf(repository);
  for (const { project, path } of known) {
    const other = await findRepository(path).catch(() => undefined);
    if (
      other &&
      (other.commonDir === repository.commonDir || (origin && [path, await originOf(other)].includes(origin)))
    )
      return project;
  }
  return undefined;
}
