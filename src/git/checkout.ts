import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { GitError, gitFrom } from './git.ts';

export interface Repository {
  /** The top of the user's checkout, or the git directory of a bare repository. */
  root: string;
  /** That checkout's own git directory. */
  gitDir: string;
  /** What all its worktrees share: objects, refs and config. */
  commonDir: string;
  objectFormat: string;
}

/** A file in a worktree's git directory that marks the worktree as a card's. */
export const CARD_MARK = 'vp-branch';

export async function findCheckout(directory: string): Promise<string | undefined> {
  return (await findRepository(directory))?.root;
}

/** The repository that holds `directory`. From a card's worktree, that is the checkout it was made from. */
export async function findRepository(directory: string): Promise<Repository | undefined> {
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory()) return undefined;
  const real = realpathSync(directory);
  const query = ['--git-dir', '--git-common-dir', '--show-object-format', '--is-inside-work-tree', '--show-cdup'];
  const answer = await gitFrom(real, ['rev-parse', '--path-format=absolute', ...query]).catch((error: unknown) => {
    if (error instanceof GitError && error.kind === 'not-a-repository') return undefined;
    throw error;
  });
  if (answer === undefined) return undefined;
  const [gitDir = '', commonDir = '', objectFormat = '', inside, up = ''] = answer.split('\n');
  if (inside === 'true' && !existsSync(join(gitDir, CARD_MARK))) {
    return { root: resolve(real, up), gitDir, commonDir, objectFormat };
  }
  const root = basename(commonDir) === '.git' ? dirname(commonDir) : commonDir;
  return { root, gitDir: commonDir, commonDir, objectFormat };
}
