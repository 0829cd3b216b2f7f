import { existsSync, realpathSync } from 'node:fs';
import { delimiter, isAbsolute, resolve } from 'node:path';
import { listAllowed } from './allowed-dirs.ts';
import { findPaths } from './paths.ts';

let last: { key: string; path: string } | undefined;

/**
 * The PATH for programs that vp itself starts outside a sandbox. It has no folder that an agent could write: none in
 * an allowed directory, as a `.venv/bin` is, and no relative one.
 */
export function hostPath(given: string = process.env.PATH ?? ''): string {
  const roots = allowedRoots();
  const key = [given, ...roots].join('\0');
  if (last?.key === key) return last.path;
  const isExposed = (folder: string): boolean =>
    [resolve(folder), existsSync(folder) ? realpathSync.native(folder) : ''].some((spelling) =>
      roots.some((root) => `${spelling}/`.startsWith(`${root}/`)),
    );
  const folders = given.split(delimiter).filter((folder) => isAbsolute(folder) && !isExposed(folder));
  // An empty PATH means the current folder.
  last = { key, path: folders.join(delimiter) || '/usr/bin:/bin' };
  return last.path;
}

function allowedRoots(): string[] {
  try {
    return listAllowed(findPaths());
  } catch {
    // A damaged list stops every run, and says why there.
    return [];
  }
}
