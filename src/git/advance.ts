// Moves a base branch forward, with the files of a checkout that has it.
import { UserError } from '../errors.ts';
import type { Repository } from './checkout.ts';
import { type GitCall, git } from './git.ts';
import { type Holder, holdersOf } from './holders.ts';
import { ensureLfs, OFFLINE_LFS } from './lfs.ts';
import { readRef } from './refs.ts';
import { type GitSettings, withoutFilters } from './settings.ts';
import { survey } from './survey.ts';

export interface Target {
  repository: Repository;
  ref: string;
  name: string;
  settings: GitSettings;
  /** Only a person may have the files of a checkout changed. */
  mayBeCheckedOut: boolean;
}

/** Rejects unless the branch could move now. Returns the checkout that would move with it. */
export async function requireMovable(target: Target): Promise<Holder | undefined> {
  const { repository, ref, name, settings } = target;
  const [holder, second] = await holdersOf(repository, ref, settings);
  if (!holder) return undefined;
  const { path, busyWith } = holder;
  if (!target.mayBeCheckedOut) {
    const other = name === 'night' ? 'overnight' : 'night';
    throw new UserError(
      `--land needs a base that is not checked out, and ${name} is, in ${path}. ` +
        `Switch that checkout to another branch, or run \`git branch ${other}\` and pass --base ${other}.`,
    );
  }
  if (busyWith) throw new UserError(`${path} is in the middle of ${busyWith} on ${name}. Finish or abort it first.`);
  if (second || holder.isCards) {
    throw new UserError(`${name} is checked out in ${(second ?? holder).path}. Switch that to another branch.`);
  }
  const query = ['--no-optional-locks', 'status', '--porcelain', '--untracked-files=no', '--ignore-submodules=all'];
  const changed = await git(query, await inCheckout(target, holder, (await readRef(repository, ref)) ?? ref));
  if (!changed) return holder;
  throw new UserError(`${name} is checked out in ${path}, which has uncommitted changes. Commit or stash them first.`);
}

/** Moves the branch from `from` to its descendant `to`. False means that it no longer stood at `from`. */
export async function advance(target: Target, from: string, to: string, reason: string): Promise<boolean> {
  const { repository, ref, name, settings } = target;
  const hasMoved = async (): Promise<boolean> => (await readRef(repository, ref)) !== from;
  const holder = await requireMovable(target);
  try {
    if (!holder) await git(['update-ref', '-m', reason, ref, to, from], { gitDir: repository.gitDir });
    else {
      // A download that failed halfway through would leave the checkout half changed.
      if ((await survey(repository, to)).usesLfs) await ensureLfs(repository, to, settings);
      const call = await inCheckout(target, holder, to);
      if (await hasMoved()) return false;
      // One process changes the files and the ref, and it finishes even if this one is killed.
      await git(['merge', '--quiet', '--ff-only', '--no-overwrite-ignore', '--no-autostash', to], {
        ...call,
        config: { ...call.config, [`branch.${name}.mergeoptions`]: '' },
        env: { GIT_REFLOG_ACTION: reason },
      });
    }
    return true;
  } catch (error) {
    if (await hasMoved()) return false;
    throw error;
  }
}

async function inCheckout({ repository, settings }: Target, holder: Holder, commit: string): Promise<GitCall> {
  const { usesLfs } = await survey(repository, commit);
  const config = { ...withoutFilters(settings), ...(usesLfs && OFFLINE_LFS) };
  return { gitDir: holder.gitDir, workTree: holder.path, config };
}
