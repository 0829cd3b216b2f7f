import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { git, gitFrom } from './git.ts';

export const REMOTE = 'origin';
export const COPIES = `refs/remotes/${REMOTE}`;

/** Makes or updates a clone whose files are the remote's default branch. The caller keeps others out meanwhile. */
export async function refreshClone(url: string, root: string, signal?: AbortSignal): Promise<void> {
  const gitDir = join(root, '.git');
  if (existsSync(root)) {
    // Left by a worker that was killed at this step.
    for (const name of ['index.lock', 'HEAD.lock']) rmSync(join(gitDir, name), { force: true });
    await fetchAll(gitDir, signal);
    await git(['remote', 'set-head', REMOTE, '--auto'], { gitDir, network: true, signal });
  } else await create(url, root, signal);
  await git(['checkout', '--quiet', '--force', '--detach', `${COPIES}/HEAD`, '--'], {
    gitDir,
    workTree: root,
    env: { GIT_LFS_SKIP_SMUDGE: '1' },
  });
}

export async function fetchAll(gitDir: string, signal?: AbortSignal): Promise<void> {
  const only = ['--quiet', '--prune', '--no-recurse-submodules', '--no-write-fetch-head'];
  const fetch = (): Promise<string> => git(['fetch', ...only, '--', REMOTE], { gitDir, network: true, signal });
  // Twice, since another card's fetch or push may move the same copy of a branch at that moment.
  await fetch().catch(fetch);
}

async function create(url: string, root: string, signal?: AbortSignal): Promise<void> {
  const unfinished = `${root}.new`;
  rmSync(unfinished, { recursive: true, force: true });
  mkdirSync(dirname(root), { recursive: true });
  const how = ['--quiet', '--no-checkout', '--no-local', '--origin', REMOTE];
  await gitFrom(dirname(root), ['clone', ...how, '--', url, unfinished], { network: true, signal });
  // Nothing would keep a local default branch up to date.
  await git(['update-ref', '-d', 'HEAD'], { gitDir: join(unfinished, '.git') });
  renameSync(unfinished, root);
}
