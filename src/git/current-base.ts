import { messageOf } from '../errors.ts';
import type { Base } from './base.ts';
import type { Repository } from './checkout.ts';
import { GitError, git } from './git.ts';
import { isAncestor, readRef } from './refs.ts';
import type { GitSettings } from './settings.ts';

export interface Upstream {
  remote: string;
  /** The branch's full name on the remote, and that of our copy of it. */
  theirs: string;
  copy: string;
}

export interface BaseRequest {
  settings: GitSettings;
  fetch: boolean;
  /** Work lands on the base itself, so its own commits count for more than a copy that has diverged. */
  landing?: boolean;
  signal?: AbortSignal;
  onNotice(text: string): void;
}

/** Where new work starts now: the base, or its remote's copy if that has commits which the base lacks. */
export async function currentBase(repository: Repository, base: Base, request: BaseRequest): Promise<string> {
  const { settings, signal, onNotice } = request;
  if (!base.ref) return base.commit;
  const upstream = request.fetch ? upstreamOf(base.ref, settings) : undefined;
  if (upstream) {
    await fetchBranch(repository, upstream, signal).catch((error: unknown) => {
      signal?.throwIfAborted();
      onNotice(`Could not fetch ${base.name}, so work starts from what is here. ${messageOf(error)}`);
    });
  }
  const local = await readRef(repository, base.ref);
  if (!local)
    throw new GitError('no-base', `The base ${base.name} is gone from ${repository.root}. Name one with --base.`);
  const remote = upstream && (await readRef(repository, upstream.copy));
  if (!remote || (await isAncestor(repository, remote, local))) return local;
  if (await isAncestor(repository, local, remote)) return remote;
  const chosen = request.landing ? 'the one here' : `${upstream.remote}'s`;
  onNotice(`${base.name} and ${upstream.remote}'s copy of it have diverged. Work starts from ${chosen}.`);
  return request.landing ? local : remote;
}

/** What a local branch tracks, or what a remote-tracking branch copies. */
export function upstreamOf(ref: string, settings: GitSettings): Upstream | undefined {
  const [, kind, name = ''] = /^refs\/(heads|remotes)\/(.+)$/.exec(ref) ?? [];
  const remote = kind === 'heads' ? settings.get(`branch.${name}.remote`) : name.split('/')[0];
  const theirs =
    kind === 'heads' ? settings.get(`branch.${name}.merge`) : `refs/heads/${name.slice(`${remote}/`.length)}`;
  if (!remote || !theirs || !settings.has(`remote.${remote}.url`)) return undefined;
  return { remote, theirs, copy: theirs.replace('refs/heads/', `refs/remotes/${remote}/`) };
}

export async function fetchBranch(
  { gitDir, root }: Repository,
  { remote, theirs, copy }: Upstream,
  signal?: AbortSignal,
): Promise<void> {
  const only = ['--quiet', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head', '--no-prune', '--refmap='];
  // A remote's URL may be a path relative to the checkout.
  await git(['fetch', ...only, '--', remote, `+${theirs}:${copy}`], {
    gitDir,
    workTree: root === gitDir ? undefined : root,
    network: true,
    signal,
  });
}
