// The cards' worktrees, as git knows them.
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { codeOf, UserError } from '../errors.ts';
import { CARD_MARK, type Repository } from '../git/checkout.ts';
import { GitError, git } from '../git/git.ts';
import { digest } from '../text/digest.ts';

export interface Registration {
  branch: string;
  path: string;
  gitDir: string;
  /** False when its worker died while making it. No run has been in such a worktree. */
  complete: boolean;
}

/** This branch cannot be given a worktree until a person acts. */
export class WorktreeRefusal extends UserError {}

// A new worktree is born locked with this reason, so it is known for ours from its first moment.
// Renaming the lock to the mark completes it.
const REASON = 'vp worktree for ';

export function listRegistered({ commonDir }: Repository): Registration[] {
  const folder = join(commonDir, 'worktrees');
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) => {
    const gitDir = join(folder, name);
    const mark = read(join(gitDir, CARD_MARK));
    const reason = mark ?? read(join(gitDir, 'locked'));
    const pointer = reason?.startsWith(REASON) && read(join(gitDir, 'gitdir'));
    if (!reason || !pointer) return [];
    const path = dirname(resolve(gitDir, pointer));
    return { branch: reason.slice(REASON.length), path, gitDir, complete: mark !== undefined };
  });
}

export function findRegistered(repository: Repository, branch: string): Registration | undefined {
  return listRegistered(repository).find((entry) => entry.branch === branch);
}

/** The lock that whoever uses or removes a branch's worktree holds. */
export function worktreeLock(stateDirectory: string, { commonDir }: Repository, branch: string): [string, string] {
  return [join(stateDirectory, 'locks'), `worktree-${digest(commonDir, branch)}`];
}

function checkedOutElsewhere(branch: string, path: string): WorktreeRefusal {
  return new WorktreeRefusal(`The branch ${branch} is checked out in ${path}. Switch that checkout to another branch.`);
}

/** Registers an empty worktree, with its branch made or moved if `start` is given. It never writes to the repository's config. */
export async function register(
  repository: Repository,
  folder: string,
  branch: string,
  start?: string,
): Promise<Registration> {
  const path = reserveFolder(repository, folder, branch);
  const target = start ? ['-B', branch, path, start] : [path, branch];
  const options = ['--quiet', '--no-checkout', '--lock', '--reason', REASON + branch];
  try {
    await git(['worktree', 'add', ...options, ...target], { gitDir: repository.gitDir });
  } catch (error) {
    rmSync(path, { recursive: true, force: true });
    const place = error instanceof GitError && error.kind === 'checked-out' && /at '(.*)'/.exec(error.message)?.[1];
    throw place ? checkedOutElsewhere(branch, place) : error;
  }
  const gitDir = resolve(path, readFileSync(join(path, '.git'), 'utf8').trim().slice('gitdir: '.length));
  return { branch, path, gitDir, complete: false };
}

export function markComplete({ gitDir }: Registration): void {
  renameSync(join(gitDir, 'locked'), join(gitDir, CARD_MARK));
}

/** Forgets this one worktree. `git worktree prune` could take the user's too. */
export function unregister({ gitDir }: Registration): void {
  // Git ignores an entry from the moment this file is gone.
  rmSync(join(gitDir, 'gitdir'), { force: true });
  rmSync(gitDir, { recursive: true, force: true });
}

/** The branch's name as a folder, or that with a suffix when the name is taken, as by `a/b` for `a-b`. */
function reserveFolder(repository: Repository, folder: string, branch: string): string {
  mkdirSync(folder, { recursive: true });
  const name = branch.replace(/[^\w.-]+/g, '-').slice(0, 120);
  for (let round = 0; ; round++) {
    const path = join(folder, round === 0 ? name : `${name}-${digest(branch, round).slice(0, 6)}`);
    try {
      mkdirSync(path);
      return path;
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
      if (isAbandoned(repository, path)) return path;
    }
  }
}

/** Whether a worker reserved this folder, and died before git had heard of it. */
function isAbandoned(repository: Repository, path: string): boolean {
  const isEmpty = lstatSync(path, { throwIfNoEntry: false })?.isDirectory() && readdirSync(path).length === 0;
  return Boolean(isEmpty) && !listRegistered(repository).some((entry) => entry.path === path);
}

// Another worker may be removing the entry just now.
function read(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8').trimEnd();
  } catch {
    return undefined;
  }
}
