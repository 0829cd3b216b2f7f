import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from '../git/checkout.ts';
import type { GitSettings } from '../git/settings.ts';
import { acquireLock } from '../store/lock.ts';
import { type Confinement, Fence, pointAt } from './fence.ts';
import { takeInventory } from './inventory.ts';
import { copyIndex, type RepositoryView } from './private-git.ts';
import { markComplete, type Registration, register, unregister, worktreeLock } from './registry.ts';
import { removeTree } from './remove-tree.ts';
import { saveWork } from './save.ts';
import type { Spare, Spares } from './spares.ts';

export interface Creation {
  branch: string;
  /** Where the branch stands, if it has commits of its own. */
  tip: string | undefined;
  base: string;
  settings: GitSettings;
  recycle: boolean;
  signal?: AbortSignal;
}

/** Checks the files out aside while git registers an empty worktree, then moves them in. */
export async function createWorktree(
  {
    spares,
    settings: place,
  }: { spares: Spares; settings: { repository: Repository; folder: string; stateDirectory: string } },
  { branch, tip, base, settings, recycle, signal }: Creation,
): Promise<{ registration: Registration; spare: Spare }> {
  const { repository, folder, stateDirectory } = place;
  const checkout = spares.checkOut(tip ?? base, settings, signal);
  // `git worktree add` reads every other entry, and dies on one that is being written.
  const entry = acquireLock(...worktreeLock(stateDirectory, repository, '')).then((lock) =>
    register(repository, folder, branch, tip ? undefined : base).finally(lock.release),
  );
  const [files, registered] = await Promise.allSettled([checkout, entry]);
  if (files.status === 'fulfilled' && registered.status === 'rejected') spares.discard(files.value);
  if (files.status === 'rejected' && registered.status === 'fulfilled') await removeWorktree(registered.value);
  const [registration, spare] = [await entry, await checkout];

  const { path, gitDir } = registration;
  rmSync(join(path, '.git'));
  renameSync(spare.files, path);
  // The files of an agent's commit were shaped by its .gitattributes, which must not reach the next card.
  spare.inventory = recycle && !tip ? await takeInventory(path, spare.inventory).catch(() => undefined) : undefined;
  pointAt(join(path, '.git'), gitDir);
  copyIndex(spare.index, join(gitDir, 'index'));
  markComplete(registration);
  return { registration, spare };
}

/** Removes a worktree that is half made, or whose folder was deleted. Commits behind its fence are saved first. */
export async function clearAway(
  confinement: Confinement,
  view: RepositoryView,
  registration: Registration,
): Promise<void> {
  const { path, gitDir } = registration;
  const fence = Fence.standing(confinement, view, path);
  if (fence) {
    mkdirSync(path, { recursive: true });
    pointAt(join(path, '.git'), gitDir);
    await saveWork(fence, { mode: 'commits', message: '' }).finally(() => removeTree(path));
  }
  await removeWorktree(registration);
}

export async function removeWorktree(registration: Registration): Promise<void> {
  await removeTree(registration.path);
  unregister(registration);
}
