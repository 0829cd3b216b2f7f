import { messageOf, UserError } from '../../errors.ts';
import { COPIES } from '../../git/clone.ts';
import { git } from '../../git/git.ts';
import { countAhead, isAncestor, readRef } from '../../git/refs.ts';
import { count } from '../../text/plain.ts';
import { type Change, countFiles, readChanges, whatStays } from './changes.ts';
import { defaultBranch, fetchFromOrigin } from './origin.ts';
import { keepUnderRef, snapshot, stashCommit } from './snapshot.ts';
import { type Head, heldElsewhere, settledHead, switchTo } from './switch.ts';
import type { WorkingCopy } from './working-copy.ts';
import { clearChanges, requireClearable } from './write-files.ts';

/** A checkout as it was just read. `tree` is its snapshot. */
export interface Reading {
  head: Head;
  changes: Change[];
  tree: string | undefined;
}

export async function readForReset(copy: WorkingCopy): Promise<Reading> {
  const [head, changes] = await Promise.all([settledHead(copy), readChanges(copy)]);
  requireClearable(copy, changes);
  return { head, changes, tree: countFiles(changes) > 0 ? await snapshot(copy, head, changes) : undefined };
}

/** Goes back to origin's copy of the branch or, if there is none, to the default branch. */
export async function reset(copy: WorkingCopy, signal?: AbortSignal): Promise<string> {
  const notes: string[] = [];
  const fetched = async (branch: string): Promise<string | undefined> => {
    const { tip, failure } = await fetchFromOrigin(copy, branch, signal);
    if (failure) notes.push(`Could not fetch ${branch}, so this went by the last fetch. ${failure}`);
    return tip;
  };
  const head = await settledHead(copy);
  const pushed = head.branch && (await fetched(head.branch));
  const target = pushed ? { branch: head.branch, tip: pushed } : await homeOf(copy, head, fetched);
  // After the network, so that nothing can be edited between the saving and the clearing.
  const reading = await readForReset(copy);
  if (reading.head.branch !== head.branch || reading.head.tip !== head.tip) {
    throw new UserError(`${copy.repository.root} moved to another commit just now. Try again.`);
  }
  return [...notes, ...(await resetTo(copy, reading, target))].join('\n');
}

/** Where a branch that origin lacks gives way to. */
async function homeOf(
  copy: WorkingCopy,
  head: Head,
  fetched: (branch: string) => Promise<string | undefined>,
): Promise<Head> {
  const { repository, card } = copy;
  const branch = await defaultBranch(copy);
  if (branch === head.branch) return head;
  const [remote, local] = await Promise.all([fetched(branch), readRef(repository, `refs/heads/${branch}`)]);
  // The default branch keeps any commits of its own.
  const isBehind = !local || (remote && (await isAncestor(repository, local, remote)));
  const tip = (isBehind ? remote : local) ?? (await readRef(repository, `${COPIES}/${branch}`));
  if (!tip) throw new UserError(`${repository.root} has no branch ${branch} to go back to. Create it, or use stash.`);
  if (card)
    return { branch: card.branch, tip: await git(['merge-base', head.tip, tip], { gitDir: repository.gitDir }) };
  return { branch: (await heldElsewhere(copy, branch)) ? undefined : branch, tip };
}

/** Saves what would be dropped under a ref, and only then drops it. Returns the lines of a report. */
export async function resetTo(copy: WorkingCopy, { head, changes, tree }: Reading, target: Head): Promise<string[]> {
  const { name, repository } = copy;
  const commits = await countAhead(repository, head.tip, target.tip);
  const label = `What vp reset on ${head.branch ?? 'no branch'}`;
  const saved = tree ? await stashCommit(copy, head, { changes, tree, label }) : commits > 0 && head.tip;
  const ref = saved && (await keepUnderRef(copy, saved));
  const lines = ref
    ? howToGetBack(copy, ref, { commits, files: countFiles(changes), moved: head.tip !== target.tip })
    : [];
  try {
    if (tree) await clearChanges(copy, changes);
    const switched = await switchTo(copy, head, target);
    const left = head.branch !== target.branch ? head.branch : undefined;
    if (left) await git(['branch', '--quiet', '-D', '--', left], { gitDir: repository.gitDir });
    const deleted = left ? ` ${left} is not on origin, and was deleted.` : '';
    const where = `${name} is on ${target.branch ?? 'no branch'}, at ${target.tip.slice(0, 10)}.${deleted}`;
    return [where, ...lines, ...whatStays(await readChanges(switched))];
  } catch (error) {
    throw new UserError([`The reset did not finish. ${messageOf(error)}`, ...lines].join('\n'));
  }
}

/** Before a switch away from a detached HEAD, whose own commits no ref would hold afterwards. */
export async function saveDetachedCommits(copy: WorkingCopy, { branch, tip }: Head): Promise<string[]> {
  if (branch) return [];
  const unheld = ['rev-list', '--count', tip, '--not', '--glob=refs/*', '--'];
  const commits = Number(await git(unheld, { gitDir: copy.repository.gitDir }));
  if (commits === 0) return [];
  const ref = await keepUnderRef(copy, tip);
  return [`${copy.name} had commits on no branch.`, ...howToGetBack(copy, ref, { commits, files: 0, moved: true })];
}

export function howToGetBack(
  { repository }: WorkingCopy,
  ref: string,
  { commits, files, moved }: { commits: number; files: number; moved: boolean },
): string[] {
  const what = [commits > 0 && count(commits, 'commit'), files > 0 && count(files, 'uncommitted file')].filter(Boolean);
  const branch = `restored-${ref.slice(-10)}`;
  const withFiles = moved ? `git stash branch ${branch} ${ref}` : `git stash apply --index ${ref}`;
  return [
    `Saved ${what.join(' and ')} as ${ref}. To get the work back, in ${repository.root}:`,
    `  ${files > 0 ? withFiles : `git switch -c ${branch} ${ref}`}`,
  ];
}
