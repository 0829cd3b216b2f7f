import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { UserError } from '../errors.ts';

/** Removes folders that a run could write, whatever modes, names and depth it left. Never follows a link. */
export async function removeTree(...paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  const script =
    'rm -rf -- "$@" 2>/dev/null || { for p; do [ -L "$p" ] || chmod -R u+rwX "$p"; done; rm -rf -- "$@"; }';
  const [code] = await once(
    spawn('/bin/sh', ['-c', script, 'sh', ...paths], { stdio: 'ignore', detached: true }),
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
