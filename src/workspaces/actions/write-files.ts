import { lstatSync, readdirSync, rmdirSync, type Stats, unlinkSync } from 'node:fs';
import { UserError } from '../../errors.ts';
import { type GitCall, git } from '../../git/git.ts';
import { asInput, type Change, nameOf } from './changes.ts';
import type { WorkingCopy } from './working-copy.ts';

/** Names are bytes, one to a character. */
export interface Rewrite {
  remove: string[];
  write: string[];
  /** The files whose contents are safe elsewhere. No other is removed or overwritten. */
  expendable: Set<string>;
}

/** Puts the changed files and the index back as HEAD has them. The caller has saved them. */
export async function clearChanges({ repository, call }: WorkingCopy, changes: Change[]): Promise<void> {
  await git(['read-tree', '--reset', '-i', 'HEAD'], call);
  await rewriteFiles(repository.root, clearing(changes), call);
}

export function requireClearable({ repository: { root } }: WorkingCopy, changes: Change[]): void {
  const obstacle = findObstacle(root, clearing(changes));
  if (obstacle) throw new UserError(`${obstacle} in ${root} is in the way, and git does not track it. Move it first.`);
}

function clearing(changes: Change[]): Rewrite {
  const paths = (test: (change: Change) => boolean): string[] =>
    changes.filter((change) => !change.apart && test(change)).map(({ path }) => path);
  const write = new Set(paths(({ inHead }) => inHead));
  const present = paths(({ onDisk }) => onDisk);
  return { remove: present.filter((path) => !write.has(path)), write: [...write], expendable: new Set(present) };
}

/** The first file that the rewrite would destroy, such as an ignored one, or a link that it would write through. */
export function findObstacle(root: string, { remove, write, expendable }: Rewrite): string | undefined {
  const statsOf = (path: string): Stats | undefined => lstatSync(pathOf(root, path), { throwIfNoEntry: false });
  const within = (folder: string): string[] =>
    readdirSync(pathOf(root, folder), 'latin1').flatMap((name) => {
      const path = `${folder}/${name}`;
      return statsOf(path)?.isDirectory() ? within(path) : path;
    });
  for (const path of [...remove, ...write]) {
    // The first of its folders that is none, or else the path itself.
    const end = [...foldersOf(path), path].find((part) => !statsOf(part)?.isDirectory());
    const there = end === undefined ? within(path) : statsOf(end) ? [end] : [];
    const obstacle = there.find((file) => !expendable.has(file));
    if (obstacle) return nameOf(obstacle);
  }
  return undefined;
}

/** Writes from the call's index. `findObstacle` comes first. */
export async function rewriteFiles(root: string, { remove, write }: Rewrite, call: GitCall): Promise<void> {
  for (const path of remove)
    if (lstatSync(pathOf(root, path), { throwIfNoEntry: false })) unlinkSync(pathOf(root, path));
  const deepestFirst = [...new Set(remove.flatMap(foldersOf))].sort((a, b) => b.length - a.length);
  for (const folder of deepestFirst.map((path) => pathOf(root, path))) {
    if (lstatSync(folder, { throwIfNoEntry: false }) && readdirSync(folder).length === 0) rmdirSync(folder);
  }
  // The attributes go first, since they decide how the others are written.
  const isAttributes = (path: string): boolean => /(^|\/)\.gitattributes$/.test(path);
  for (const paths of [write.filter(isAttributes), write.filter((path) => !isAttributes(path))]) {
    const how = ['--force', '--index', '--ignore-skip-worktree-bits', '-z', '--stdin'];
    if (paths.length > 0) await git(['checkout-index', ...how], { ...call, ...asInput(paths) });
  }
}

export function pathOf(root: string, path: string): Buffer {
  return Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, 'latin1')]);
}

function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
