import { lstatSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Where a relative path lies in a folder that a run could write. `make` creates the missing parent folders.
 * Undefined when a link or a file is in the way, since the host must never write through one.
 */
export function inside(root: string, path: string, make?: 'make'): string | undefined {
  const names = path.split('/');
  if (names.some((name) => ['', '.', '..'].includes(name))) return undefined;
  let folder = root;
  for (const name of names.slice(0, -1)) {
    folder = join(folder, name);
    const stats = lstatSync(folder, { throwIfNoEntry: false });
    if (!stats && make) mkdirSync(folder);
    else if (!stats?.isDirectory()) return undefined;
  }
  return join(root, path);
}
