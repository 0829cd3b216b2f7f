import { messageOf, UserError } from '../errors.ts';
import type { Memory } from '../store/memory.ts';
import type { Repository } from './checkout.ts';
import { git } from './git.ts';
import { survey } from './survey.ts';

export interface Push {
  remote: string;
  branch: string;
  commit: string;
  /** The commits that we may have left at the branch's tip there, with nobody else's under them. Without it nothing is replaced. */
  ours?: Memory<string[]>;
  signal?: AbortSignal;
}

const MOST_REMEMBERED = 3;

/** Puts one commit on a remote's branch, with the user's credentials. It replaces only what we pushed ourselves. */
export async function push(repository: Repository, { remote, branch, commit, ours, signal }: Push): Promise<void> {
  const { gitDir, root } = repository;
  const call = { gitDir, workTree: root === gitDir ? undefined : root, network: true, signal };
  const ref = `refs/heads/${branch}`;
  const only = ['--quiet', '--no-follow-tags', '--recurse-submodules=no'];
  const accepted = (...options: string[]): Promise<boolean> =>
    git(['push', ...only, ...options, '--', remote, `${commit}:${ref}`], call).then(
      () => true,
      (error: unknown) => (/ ! \[rejected\]|^! \[rejected\]/m.test(messageOf(error)) ? false : Promise.reject(error)),
    );

  // Git LFS uploads from a hook, and hooks are off.
  if ((await survey(repository, commit)).usesLfs) await git(['lfs', 'push', '--', remote, commit], call);
  if (ours) {
    const earlier = ours.read() ?? [];
    // First, since the push may arrive and its reply be lost. The oldest is the last one known to have arrived.
    ours.write([...new Set([...earlier.slice(0, 1), ...earlier.slice(1 - MOST_REMEMBERED), commit])]);
    for (const expected of [...earlier, '']) {
      if (await accepted(`--force-with-lease=${ref}:${expected}`)) return ours.write([commit]);
    }
    ours.forget();
  }
  if (await accepted()) return;
  throw new UserError(`${branch} on ${remote} has commits from someone else. Merge them into the branch.`);
}
