import { type Base, findBase } from './base.ts';
import type { Repository } from './checkout.ts';
import { GitError, git } from './git.ts';

/** A base that somebody else may name: one on a branch or tag. A stash or a rescue ref holds work that the user kept back. */
export async function findSharedBase(repository: Repository, name: string): Promise<Base> {
  // One refusal for both, so that it tells nothing of what exists.
  const refusal = new GitError('no-base', `The base "${name}" is not a branch, a tag, or a commit on one.`);
  const base = await findBase(repository, name).catch((error: unknown) => {
    throw error instanceof GitError && error.kind === 'no-base' ? refusal : error;
  });
  const query = ['for-each-ref', '--count=1', '--contains', base.commit, 'refs/heads', 'refs/tags', 'refs/remotes'];
  if (!base.ref && !(await git(query, { gitDir: repository.gitDir })).trim()) throw refusal;
  return base;
}
