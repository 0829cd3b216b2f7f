import { rmSync } from 'node:fs';
import { execa } from 'execa';

/** Removes a folder that a run could write, whatever modes, names and depth it left. Never follows a link. */
export async function removeTree(path: string): Promise<void> {
  // chmod follows a link that it is given by name, but rm has removed any such by then.
  const script = 'rm -rf -- "$1" 2>/dev/null || { chmod -R u+rwX "$1"; rm -rf -- "$1"; }';
  await execa('/bin/sh', ['-c', script, 'sh', path], { stdin: 'ignore', detached: true });
}

/** The same for a folder of a few files, where starting a process would cost more than the removal. */
export async function removeSmallTree(path: string): Promise<void> {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    await removeTree(path);
  }
}
