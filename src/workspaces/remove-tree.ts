import { rmSync } from 'node:fs';
import { execa } from 'execa';

/** Removes folders that a run could write, whatever modes, names and depth it left. Never follows a link. */
export async function removeTree(...paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  const script =
    'rm -rf -- "$@" 2>/dev/null || { for p; do [ -L "$p" ] || chmod -R u+rwX "$p"; done; rm -rf -- "$@"; }';
  await execa('/bin/sh', ['-c', script, 'sh', ...paths], { stdin: 'ignore', detached: true });
}

/** The same for a folder of a few files, where starting a process would cost more than the removal. */
export async function removeSmallTree(path: string): Promise<void> {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    await removeTree(path);
  }
}
