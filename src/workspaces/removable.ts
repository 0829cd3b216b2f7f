import { existsSync } from 'node:fs';
import type { Repository } from '../git/checkout.ts';
import { git } from '../git/git.ts';
import { readRef } from '../git/refs.ts';
import { hasUnsavedRun } from './fence.ts';
import type { Registration } from './registry.ts';
import { isSaved } from './worktree.ts';

export async function isOnItsBranch({ gitDir, branch }: Registration): Promise<boolean> {
  return (await git(['symbolic-ref', '-q', 'HEAD'], { gitDir }).catch(() => undefined)) === `refs/heads/${branch}`;
}

/** Why a card's worktree that nobody is using must stay, or undefined when all of its work is on its branch. */
export async function reasonToKeep(
  stateDirectory: string,
  repository: Repository,
  worktree: Registration,
): Promise<string | undefined> {
  if (hasUnsavedRun(stateDirectory, worktree.path)) return 'its last run is not saved yet; the next one will save it';
  if (!worktree.complete || !existsSync(worktree.path)) return undefined;
  const tip = await readRef(repository, `refs/heads/${worktree.branch}`);
  if (!tip || !(await isOnItsBranch(worktree))) return `it is no longer on ${worktree.branch}`;
  return isSaved(worktree, tip) ? undefined : 'it may hold changes that are not on its branch';
}
