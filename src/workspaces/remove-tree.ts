import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { hostPath } from '../config/host-path.ts';
import { UserError } from '../errors.ts';

const WHOLE = 'rm -rf -- "$@" 2>/dev/null || { for p; do [ -L "$p" ] || chmod -R u+rwX "$p"; done; rm -rf -- "$@"; }';

/** Removes folders that a run could write, whatever modes, names and depth it left. Never follows a link. */
export function removeTree(...paths: string[]): Promise<void> {
  return remove(WHOLE, paths);
}

/** The same for a checkout. Files that have reached the disk each wait for it, so many are removed at once. */
export function removeLargeTree(path: string): Promise<void> {
  return remove(`find "$1" -type f -print0 | xargs -0 -P 16 -n 500 rm -f; ${WHOLE}`, [path]);
}

async function remove(script: string, paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  const [code] = await once(
    spawn('/bin/sh', ['-c', script, 'sh', ...paths], { stdio: 'ignore', detached: true, env: { PATH: hostPath() } }),
    'exit',
  );
  if (code !== 0) throw new UserError(`Could not remove ${paths[0]}. Check who owns it and the folder that it is in.`);
}

/** The same for a folder of a few files, where starting a process would cost more than the removal. */
export async function removeSmallTree(path: string): Promise<void> {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    await removeTree(path);
  }
}
