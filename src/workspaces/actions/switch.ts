import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../errors.ts';
import { fetchAll } from '../../git/clone.ts';
import { git } from '../../git/git.ts';
import { holdersOf, operationIn } from '../../git/holders.ts';
import { fetchLfs, hasLfsObjects } from '../../git/lfs.ts';
import { survey } from '../../git/survey.ts';
import { oneLine } from '../../text/plain.ts';
import { DETACHED, readHead } from '../checkout/head.ts';
import { ownSubmodules } from '../checkout/submodules.ts';
import { forNetwork, requireUsualLfsServer } from './origin.ts';
import { type WorkingCopy, withSettings } from './working-copy.ts';

export interface Head {
  /** Undefined when HEAD is detached. */
  branch: string | undefined;
  tip: string;
}

export function branchOf(ref: string): string | undefined {
  return ref === DETACHED ? undefined : ref.replace('refs/heads/', '');
}

/** Where the checkout stands, if it is one whose branch and files may be changed. */
export async function settledHead({ repository, card }: WorkingCopy): Promise<Head> {
  const { root, gitDir } = repository;
  const operation = operationIn(gitDir);
  if (operation) throw new UserError(`${root} is in the middle of ${operation}. Finish or abort it first.`);
  const { ref, tip, unborn } = await readHead(repository);
  if (unborn) throw new UserError(`${root} has no commit on its branch yet. Make a first commit there.`);
  const branch = branchOf(ref);
  if (card && branch !== card.branch)
    throw new UserError(`${root} is no longer on ${card.branch}. Switch it back first.`);
  return { branch, tip };
}

export async function requireBranchName({ repository: { gitDir } }: WorkingCopy, name: string): Promise<void> {
  const refusal = new UserError(`"${oneLine(name)}" is not a name that git accepts for a branch. Choose another.`);
  if (/^(-|refs\/|HEAD$|@$)|\0/.test(name)) throw refusal;
  await git(['check-ref-format', `refs/heads/${name}`], { gitDir }).catch(() => Promise.reject(refusal));
}

/** The other worktree of this repository that has the branch checked out. */
export async function heldElsewhere(
  { repository, settings }: WorkingCopy,
  branch: string,
): Promise<string | undefined> {
  const holders = await holdersOf(repository, `refs/heads/${branch}`, settings);
  return holders.find(({ gitDir }) => gitDir !== repository.gitDir)?.path;
}

/**
 * Puts the branch at `tip` and checks it out. Uncommitted changes come along, and git refuses to overwrite them
 * or an ignored file. Use the returned copy from then on.
 */
export async function switchTo(copy: WorkingCopy, from: Head, { branch, tip }: Head): Promise<WorkingCopy> {
  if (from.branch === branch && from.tip === tip) return copy;
  const { repository, settings, call } = copy;
  const holder = branch && (await heldElsewhere(copy, branch));
  if (holder) throw new UserError(`${branch} is checked out in ${holder}. Switch that checkout to another branch.`);
  // A download that failed halfway through would leave the checkout half changed.
  const usesLfs = from.tip !== tip && call.config?.['lfs.url'] && (await survey(repository, tip)).usesLfs;
  if (usesLfs && !(await hasLfsObjects(repository, tip))) {
    await requireUsualLfsServer(copy);
    await fetchLfs(forNetwork(copy), tip, settings);
  }
  const target = branch ? ['-B', branch] : ['--detach'];
  // One process changes the files, the index and HEAD, and it finishes even if this one is killed.
  await git(['checkout', '--quiet', '--no-overwrite-ignore', ...target, tip, '--'], call);
  const switched = await withSettings(copy);
  if (from.tip !== tip && !copy.card) await moveSubmodules(switched, from.tip, tip);
  return switched;
}

/** Those that stood where the old commit had them follow the new one. One that cannot shows as a change. */
async function moveSubmodules(copy: WorkingCopy, from: string, to: string): Promise<void> {
  const { repository, store } = copy;
  if (!existsSync(join(repository.root, '.gitmodules'))) return;
  const listing = await git(['diff-tree', '-r', '-z', '--ignore-submodules=none', from, to], {
    gitDir: repository.gitDir,
  });
  const moves = [...listing.matchAll(/:160000 160000 (\w+) (\w+) M\0([^\0]+)\0/g)];
  if (moves.length === 0) return;
  for (const { path, commit, view } of (await ownSubmodules(repository, store.directory)).submodules) {
    const tip = moves.find(([, before, , name]) => name === path && before === commit)?.[2];
    if (!tip) continue;
    const { gitDir } = view.repository;
    const inner = await withSettings({ ...copy, repository: view.repository });
    await git(['cat-file', '-e', tip], { gitDir })
      .catch(() => fetchAll(gitDir))
      .then(() => switchTo(inner, { branch: undefined, tip: commit }, { branch: undefined, tip }))
      .catch(() => {});
  }
}
