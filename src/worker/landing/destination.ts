import { requireToken, requireUrl } from '../../config/board-address.ts';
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

const PUBLIC_API = 'https://api.github.com';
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
  const access = { api: apiUrl(), token: token() };
  const [target, head] = await Promise.all([
    hosted(repository, settings, upstream?.remote ?? remote, access.api),
    hosted(repository, settings, remote, access.api),
  ]);
  const branch = upstream?.theirs.replace('refs/heads/', '') ?? base.name;
  return { remote, github: { ...access, ...target, base: branch, headOwner: head.owner } };
}

function token(): string {
  const name = ['GITHUB_TOKEN', 'GH_TOKEN'].find((variable) => process.env[variable]?.trim());
  if (name) return requireToken(process.env[name] ?? '', name);
  throw new UserError('--pr needs a GitHub token that may write pull requests. Set GITHUB_TOKEN or GH_TOKEN.');
}

function apiUrl(): string {
  const url = requireUrl(process.env.GITHUB_API_URL || PUBLIC_API, 'GITHUB_API_URL');
  if (/^(https:|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:|\/|$))/.test(url)) return url;
  throw new UserError(`GITHUB_API_URL is ${url}, which would send the token unencrypted. Use https.`);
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
