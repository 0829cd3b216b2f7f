import { messageOf } from '../../errors.ts';
import { git } from '../../git/git.ts';
import { holdersOf } from '../../git/holders.ts';
import { isAncestor } from '../../git/refs.ts';
import { readSettings } from '../../git/settings.ts';
import { tryLock } from '../../store/lock.ts';
import { removeWorktree } from '../../workspaces/create.ts';
import { findRegistered, worktreeLock } from '../../workspaces/registry.ts';
import { reasonToKeep } from '../../workspaces/removable.ts';
import type { Landing } from './landing.ts';
import { receiptOf } from './receipt.ts';
import type { Work } from './work-of.ts';

/** Removes a landed card's worktree and branch if `landed` has all that they hold. Otherwise says why they stay. */
export async function tidy(landing: Landing, { branch, tip }: Work, landed: string): Promise<string | undefined> {
  const { shift, site, task } = landing;
  const { repository, stateDirectory } = site.worktrees.settings;
  if (!tip) return undefined;
  if (landing.keepWorktree) return 'its worktree is kept';
  // The board's word is not enough to delete a branch.
  if (receiptOf(shift, task.id).read()?.branch !== branch) return 'no worker on this machine handed it over';
  const lock = await tryLock(...worktreeLock(stateDirectory, repository, branch));
  if (!lock) return 'its worktree is in use';
  try {
    if (!(await isAncestor(repository, tip, landed))) return 'its changes landed, but not its commits';
    const worktree = findRegistered(repository, branch);
    const reason = worktree && (await reasonToKeep(stateDirectory, repository, worktree));
    if (reason) return `its worktree ${worktree.path} stays, as ${reason}`;
    if (worktree) await removeWorktree(worktree);
    const ref = `refs/heads/${branch}`;
    const [holder] = await holdersOf(repository, ref, await readSettings(repository));
    if (holder) return `it is checked out in ${holder.path}`;
    await git(['update-ref', '--no-deref', '-d', ref, tip], { gitDir: repository.gitDir });
    return undefined;
  } catch (error) {
    return messageOf(error);
  } finally {
    lock.release();
  }
}
