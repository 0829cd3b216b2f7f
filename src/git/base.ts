import type { Repository } from './checkout.ts';
import { GitError, git } from './git.ts';

/** Where new branches start: a branch, which is followed as it moves, or a fixed commit. */
export interface Base {
  name: string;
  ref?: string;
  /** Where it stood when it was looked up. */
  commit: string;
}

/** Looks up `name`, or the checkout's current branch. */
export async function findBase({ root, gitDir }: Repository, name?: string): Promise<Base> {
  const wanted = name ?? 'HEAD';
  const refusal = new GitError(
    'no-base',
    name === undefined
      ? `${root} has no commit to start from. Make a first commit, or name a branch with --base.`
      : `The base "${name}" is not a branch, tag or commit in ${root}. Give --base one that \`git log\` accepts there.`,
  );
  if (/^[-^]|\.\./.test(wanted)) throw refusal;
  const query = ['rev-parse', `${wanted}^{commit}`, '--symbolic-full-name', wanted, '--'];
  const answer = await git(query, { gitDir }).catch((error: unknown) => {
    throw error instanceof GitError && error.kind === 'other' ? refusal : error;
  });
  const [commit = '', ref = ''] = answer.split('\n');
  if (!/^refs\/(heads|remotes)\//.test(ref)) return { name: name ?? commit.slice(0, 12), commit };
  return { name: ref.replace(/^refs\/\w+\//, ''), ref, commit };
}
