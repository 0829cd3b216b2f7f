import { findAccess, PUBLIC_API } from '../../board/github/access.ts';
import { UserError } from '../../errors.ts';
import type { Base } from '../../git/base.ts';
import type { Repository } from '../../git/checkout.ts';
import { upstreamOf } from '../../git/current-base.ts';
import { git } from '../../git/git.ts';
import { type GitSettings, readSettings, remotesIn } from '../../git/settings.ts';

/** Where `--push` sends branches, and where `--pr` proposes them. */
export interface Destination {
  remote: string;
  github?: GitHub;
}

export interface GitHub {
  api: string;
  token: string;
  owner: string;
  repo: string;
  base: string;
  /** The owner of the repository that gets the branches, which may be a fork. */
  headOwner: string;
}

// `https://host/owner/repo.git`, `ssh://git@host:22/owner/repo` and `git@host:owner/repo.git`.
const ADDRESS =
  /^(?:(?:https?|ssh|git):\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?\/|(?:[^/]*@)?([^/:]+):\/?)([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/;

export async function findDestination(repository: Repository, base: Base, pullRequests: boolean): Promise<Destination> {
  const settings = await readSettings(repository);
  const upstream = base.ref ? upstreamOf(base.ref, settings) : undefined;
  const remotes = remotesIn(settings);
  const usual = upstream?.remote ?? (remotes.length === 1 ? remotes[0] : 'origin');
  const remote = settings.get(`branch.${base.name}.pushremote`) ?? settings.get('remote.pushdefault') ?? usual;
  if (!remote || !remotes.includes(remote)) {
    throw new UserError(
      `${repository.root} has no remote "${remote}" to push to. Add it: git remote add ${remote} URL`,
    );
  }
  if (!pullRequests) return { remote };
  if (!base.ref) throw new UserError(`A pull request needs a branch as its base, not ${base.name}. Use --base.`);
  const { api, token } = findAccess();
  if (!token)
    throw new UserError('--pr needs a GitHub token that may write pull requests. Set GITHUB_TOKEN or GH_TOKEN.');
  const access = { api, token };
  const [target, head] = await Promise.all([
    hosted(repository, settings, upstream?.remote ?? remote, access.api),
    hosted(repository, settings, remote, access.api),
  ]);
  const branch = upstream?.theirs.replace('refs/heads/', '') ?? base.name;
  return { remote, github: { ...access, ...target, base: branch, headOwner: head.owner } };
}

async function hosted(
  { gitDir }: Repository,
  settings: GitSettings,
  remote: string,
  api: string,
): Promise<{ owner: string; repo: string }> {
  // Either side of an `insteadOf` may be the one that names GitHub.
  for (const url of [
    settings.get(`remote.${remote}.url`),
    await git(['remote', 'get-url', '--', remote], { gitDir }),
  ]) {
    const [, host, sshHost, owner, repo] = ADDRESS.exec(url ?? '') ?? [];
    const fits = api !== PUBLIC_API || /^((ssh|www)\.)?github(\.com)?(-[\w-]+)?$/i.test(host ?? sshHost ?? '');
    if (owner && repo && fits) return { owner, repo };
  }
  throw new UserError(
    `--pr needs the remote ${remote} to be a GitHub repository. For GitHub Enterprise, set GITHUB_API_URL to ` +
      'https://HOST/api/v3. For another host, use --push.',
  );
}
