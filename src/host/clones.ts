// Repositories that a worker has no checkout of, and keeps a clone of in its state folder.
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { isAllowed } from '../config/allowed-dirs.ts';
import { withoutCredentials } from '../config/board-address.ts';
import { expandPath, type Paths, userConfigFile } from '../config/paths.ts';
import { normalRemote } from '../config/remotes.ts';
import { EXIT, messageOf, UserError } from '../errors.ts';
import { refreshClone } from '../git/clone.ts';
import { isWithin } from '../sandbox/paths.ts';
import { acquireLock } from '../store/lock.ts';
import { digest } from '../text/digest.ts';
import { oneLine } from '../text/plain.ts';
import { RepositoryRefusal } from '../worker/shift.ts';

export interface Cloning {
  paths: Paths;
  allowedRemotes?: string[];
  flags: { land?: boolean };
}

// Tells a remote from a checkout wherever a card's repository is kept as one string.
const MARK = 'remote:';

/** The card's checkout if it is usable here, and otherwise its remote. When neither will do, the one to complain of. */
export function choosePlace(
  cloning: Cloning,
  local: string | undefined,
  remote: string | undefined,
): string | undefined {
  if (!remote) return local;
  if (local === undefined) return MARK + remote;
  const path = /^[/~]/.test(local) && expandPath(local);
  const exists = path && existsSync(path);
  if (exists && (isAllowed(cloning.paths, path) || !allowedAs(cloning, remote))) return local;
  return MARK + remote;
}

export function isRemote(place: string): boolean {
  return place.startsWith(MARK);
}

export function isClone(paths: Paths, root: string): boolean {
  return isWithin(root, clonesFolder(paths));
}

/** The root of an up-to-date clone. Git gets the address as the config spells it, and never the board's text. */
export async function openClone(cloning: Cloning, place: string, signal?: AbortSignal): Promise<string> {
  const { paths, flags } = cloning;
  const named = place.slice(MARK.length);
  const url = allowedAs(cloning, named);
  if (!url) {
    const shown = oneLine(normalRemote(named) ? named : withoutCredentials(named), 200);
    throw new RepositoryRefusal(
      `This machine has no checkout for the task, and its remote "${shown}" is not allowed. ` +
        `If you trust it, add it to allowedRemotes in ${userConfigFile(paths)} and restart the worker.`,
    );
  }
  if (flags.land) {
    throw new UserError(`--land needs a checkout, and there is none of ${url}. Use --repo, or --pr.`, EXIT.usage);
  }
  const name = digest(url);
  const root = join(clonesFolder(paths), name);
  const lock = await acquireLock(join(paths.state, 'locks'), `clone-${name}`, { signal });
  try {
    await refreshClone(url, root, signal);
    return root;
  } catch (error) {
    signal?.throwIfAborted();
    throw new UserError(`Cannot get the default branch of ${url}. Check that git can read it. ${messageOf(error)}`);
  } finally {
    lock.release();
  }
}

function allowedAs({ allowedRemotes = [] }: Cloning, remote: string): string | undefined {
  const wanted = normalRemote(remote);
  return wanted && allowedRemotes.find((url) => normalRemote(url) === wanted);
}

function clonesFolder(paths: Paths): string {
  return join(realpathSync(paths.state), 'clones');
}
