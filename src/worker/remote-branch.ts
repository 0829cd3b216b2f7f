// In a worker's own clone, the remote is where a card's branch lives, since any machine may have worked it last.
import { messageOf, UserError } from '../errors.ts';
import { COPIES, fetchAll, REMOTE } from '../git/clone.ts';
import { git } from '../git/git.ts';
import { isAncestor, moveRef, readRef } from '../git/refs.ts';
import { memory } from '../store/memory.ts';
import { findRegistered, WorktreeRefusal } from '../workspaces/registry.ts';
import type { Shift, Site } from './shift.ts';

/** Unlike with a checkout, what is here is no good without the remote, so a failure is the machine's. */
export async function fetchRemote({ worktrees }: Site, signal: AbortSignal): Promise<void> {
  await fetchAll(worktrees.settings.repository.gitDir, signal).catch((error: unknown) => {
    throw new UserError(`The repository's remote cannot be read. ${messageOf(error)}`);
  });
}

/** Moves the branch to the remote's, if that has work from elsewhere. Returns whether it did. */
export async function adoptBranch(
  { store, emit }: Shift,
  { worktrees, sandbox }: Site,
  branch: string,
): Promise<boolean> {
  const { repository } = worktrees.settings;
  const ref = `refs/heads/${branch}`;
  const theirs = await readRef(repository, `${COPIES}/${branch}`);
  if (!theirs) return false;
  const here = await readRef(repository, ref);
  const pushed = memory<string[]>(store, 'pushed', repository.commonDir, REMOTE, branch).read();
  if (here && (pushed?.includes(theirs) || (await isAncestor(repository, theirs, here)))) return false;

  await (await worktrees.openIdle(branch, sandbox))?.close(true);
  const kept = findRegistered(repository, branch);
  if (kept) {
    throw new WorktreeRefusal(
      `${branch} has moved on at the remote, but ${kept.path} holds older work that is not saved. Remove that worktree.`,
    );
  }
  if (here && !(await isAncestor(repository, here, theirs))) {
    const aside = `refs/vp/superseded/${here}`;
    await git(['update-ref', aside, here], repository);
    emit({
      type: 'notice',
      text: `${branch} goes on from the remote. Its unpushed commits here are kept as ${aside}.`,
    });
  }
  await moveRef(repository, ref, here ?? '', theirs);
  return true;
}
