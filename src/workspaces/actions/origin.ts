import { expandPath } from '../../config/paths.ts';
import { messageOf, UserError } from '../../errors.ts';
import type { Repository } from '../../git/checkout.ts';
import { COPIES, REMOTE } from '../../git/clone.ts';
import { fetchBranch } from '../../git/current-base.ts';
import { git } from '../../git/git.ts';
import { readRef } from '../../git/refs.ts';
import type { GitSettings } from '../../git/settings.ts';
import { isWithin } from '../../sandbox/paths.ts';
import type { WorkingCopy } from './working-copy.ts';

export interface Fetched {
  /** Where origin has the branch, or had it when it was last reached. */
  tip: string | undefined;
  /** Why it could not be reached now. */
  failure?: string;
}

export function hasOrigin({ settings }: WorkingCopy): boolean {
  return settings.has(`remote.${REMOTE}.url`);
}

export async function fetchFromOrigin(copy: WorkingCopy, branch: string, signal?: AbortSignal): Promise<Fetched> {
  if (!hasOrigin(copy)) return { tip: undefined };
  const ours = `${COPIES}/${branch}`;
  const remoteSide = forNetwork(copy);
  try {
    await fetchBranch(remoteSide, { remote: REMOTE, theirs: `refs/heads/${branch}`, copy: ours }, signal);
    return { tip: await readRef(copy.repository, ours) };
  } catch (error) {
    signal?.throwIfAborted();
    if (/couldn't find remote ref/.test(messageOf(error))) return { tip: undefined };
    return { tip: await readRef(copy.repository, ours), failure: withoutAddresses(copy, messageOf(error)) };
  }
}

/** For a branch that origin has, so that `git pull` and `git push` work there. An upstream of the user's stays. */
export async function trackOrigin({ repository: { gitDir }, settings }: WorkingCopy, branch: string): Promise<void> {
  if (settings.has(`branch.${branch}.remote`) || settings.get('branch.autosetupmerge') === 'false') return;
  // Git refuses in a clone of one branch, and the work is no worse off.
  await git(['branch', '--quiet', `--set-upstream-to=${COPIES}/${branch}`, '--', branch], { gitDir }).catch(() => {});
}

/**
 * The repository as a fetch or push gets it: from its git directory, so that a credential helper or an SSH command
 * with a relative path finds none of the files. Only an origin that is itself a path needs the checkout.
 */
export function forNetwork({ repository, settings }: WorkingCopy): Repository {
  const { root, gitDir, commonDir } = repository;
  const paths = addressesIn(settings)
    .map((address) => address.replace(/^file:\/\//, ''))
    .filter((address) => !/^[^/]*:/.test(address))
    .map((path) => expandPath(path, root));
  const exposed = paths.find((path) => isWithin(path, root) && !isWithin(path, commonDir));
  if (exposed)
    throw new UserError(`${REMOTE} is ${exposed}, whose hooks an agent could write. Move it out of the checkout.`);
  return paths.length > 0 ? repository : { ...repository, root: gitDir };
}

function addressesIn(settings: GitSettings): string[] {
  return ['url', 'pushurl'].flatMap((key) => settings.get(`remote.${REMOTE}.${key}`) || []);
}

/** What git says of a remote may reach the board, and a URL may hold a credential in any of its parts. */
export function withoutAddresses({ settings }: WorkingCopy, text: string): string {
  return addressesIn(settings)
    .reduce((rest, address) => rest.replaceAll(address, REMOTE), text)
    .replace(/\b[a-z][\w+]*:\/\/[^\s'"]+/gi, REMOTE);
}

/** The name of origin's HEAD, else main or master, else the place's usual branch. */
export async function defaultBranch({ repository, usualBranch }: WorkingCopy): Promise<string> {
  const usual = ['main', 'master'];
  const refs = [`${COPIES}/HEAD`, ...usual.flatMap((name) => [`${COPIES}/${name}`, `refs/heads/${name}`])];
  const query = ['for-each-ref', '--format=%(refname) %(symref)', ...refs];
  const lines = (await git(query, { gitDir: repository.gitDir })).split('\n');
  const found = new Map(lines.map((line) => line.split(' ') as [string, string]));
  return (
    found.get(`${COPIES}/HEAD`)?.slice(COPIES.length + 1) ||
    (usual.find((name) => found.has(`${COPIES}/${name}`) || found.has(`refs/heads/${name}`)) ?? usualBranch)
  );
}

/** Git LFS talks to the server that `.lfsconfig` names, so that file must be as the default branch has it. */
export async function requireUsualLfsServer(copy: WorkingCopy): Promise<void> {
  const { root, gitDir } = copy.repository;
  const usual = `${hasOrigin(copy) ? COPIES : 'refs/heads'}/${await defaultBranch(copy)}`;
  const objectOf = (args: string[]): Promise<string | undefined> => git(args, { gitDir }).catch(() => undefined);
  const [wanted, ...found] = await Promise.all([
    ...[usual, 'HEAD', ''].map((place) => objectOf(['rev-parse', '--verify', '-q', `${place}:.lfsconfig`])),
    objectOf(['hash-object', '--no-filters', '--', `${root}/.lfsconfig`]),
  ]);
  if (found.every((object) => object === undefined || object === wanted)) return;
  throw new UserError(
    `.lfsconfig in ${root} is not as the default branch has it, and it chooses the Git LFS server. Put it back, or use git yourself.`,
  );
}
