import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { messageOf, UserError } from '../errors.ts';
import { oneLine } from '../text/plain.ts';
import { expandPath, type Paths } from './paths.ts';

/** Exact: allowing a folder allows none of those inside it. */
export function isAllowed(paths: Paths, directory: string): boolean {
  const real = realPath(directory);
  return listAllowed(paths).includes(real) && isAllowable(real);
}

export function listAllowed(paths: Paths): string[] {
  const file = listFile(paths);
  if (!existsSync(file)) return [];
  try {
    const list: unknown = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file)));
    if (Array.isArray(list) && list.every((entry) => typeof entry === 'string')) return list;
    throw new Error('it holds something else');
  } catch (error) {
    throw new UserError(
      `Cannot read ${file} as a JSON list of paths (${oneLine(messageOf(error))}). ` +
        'Repair it, or delete it and allow the directories again.',
    );
  }
}

export function isAllowable(directory: string): boolean {
  const real = realPath(directory);
  return real !== '/' && !`${realPath(homedir())}/`.startsWith(`${real}/`);
}

/** The directory's real path, if it is one that may be allowed. */
export function requireAllowable(directory: string): string {
  const real = realPath(directory);
  if (!existsSync(real) || !statSync(real).isDirectory()) {
    throw new UserError(`${real} is not a directory. Name the folder of a repository.`);
  }
  if (isAllowable(real)) return real;
  throw new UserError(
    `${real} cannot be allowed: it is the root, your home, or a folder above your home. Name the folder of a repository.`,
  );
}

/** False when it was allowed already. */
export async function allow(paths: Paths, directory: string): Promise<boolean> {
  const real = requireAllowable(directory);
  return change(paths, (list) => (list.includes(real) ? list : [...list, real]));
}

/** False when it was not on the list. The directory need not exist any more. */
export async function disallow(paths: Paths, directory: string): Promise<boolean> {
  const spellings = [expandPath(directory), realPath(directory)];
  return change(paths, (list) => list.filter((entry) => !spellings.includes(entry)));
}

async function change(paths: Paths, edit: (list: string[]) => string[]): Promise<boolean> {
  const { DatabaseSync } = await import('@photostructure/sqlite');
  mkdirSync(join(paths.config, 'locks'), { recursive: true, mode: 0o700 });
  // Node has no flock. SQLite's lock does the same: it queues writers, and is free the moment its holder dies.
  const lock = new DatabaseSync(join(paths.config, 'locks/allowed-dirs.lock'), { timeout: 30_000 });
  try {
    lock.exec('BEGIN EXCLUSIVE');
    const before = listAllowed(paths);
    const after = edit(before);
    if (after.length === before.length) return false;
    // The list may be a link into the user's dotfiles.
    const file = realPath(listFile(paths));
    writeFileSync(`${file}.new`, `${JSON.stringify(after.sort(), null, 2)}\n`, { flush: true });
    renameSync(`${file}.new`, file);
    return true;
  } finally {
    lock.close();
  }
}

function listFile(paths: Paths): string {
  return join(paths.config, 'allowed_dirs.json');
}

/** Resolves links in as much of the path as exists. */
function realPath(path: string): string {
  const absolute = expandPath(path);
  return existsSync(absolute) ? realpathSync(absolute) : join(realPath(dirname(absolute)), basename(absolute));
}

export function notAllowedMessage(directory: string): string {
  const word = /^[\w./-]+$/.test(directory) ? directory : `'${directory.replaceAll("'", "'\\''")}'`;
  return `${directory} is not an allowed directory. To let agents work on it, run: vp config allow-dir ${word}`;
}
