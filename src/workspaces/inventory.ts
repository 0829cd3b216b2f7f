import { chmodSync, lstatSync, readdirSync, type Stats, unlinkSync, utimesSync } from 'node:fs';
import { setImmediate as breathe } from 'node:timers/promises';

/**
 * What a folder held before any run touched it. A run cannot change a file without changing its inode or ctime,
 * so this tells exactly what must go, with no git run over files that an agent wrote.
 */
export interface Inventory {
  inode: number;
  ctime: number;
  mode: number;
  /** Present for a folder. */
  entries?: Map<string, Inventory>;
  /** For the top folder: when it was taken, by the file system's clock. */
  takenAt?: number;
}

const FOLDERS_PER_BREATH = 64;

/** Records a pristine tree. Folders unchanged since `earlier`, a swept inventory, are not read again. */
export async function takeInventory(root: string, earlier?: Inventory): Promise<Inventory> {
  // The file system's own clock: a change within its current tick could leave a ctime as it is.
  utimesSync(root, new Date(), new Date());
  const now = lstatSync(root).ctimeMs;
  let folders = 0;
  return { ...(await visit(root, lstatSync(root), earlier)), takenAt: now };

  async function visit(path: string, stats: Stats, before?: Inventory): Promise<Inventory> {
    if (++folders % FOLDERS_PER_BREATH === 0) await breathe();
    const unchanged = before?.entries && matches(before, stats) ? before.entries : undefined;
    const entries = unchanged ?? new Map<string, Inventory>();
    const names = unchanged
      ? [...unchanged].flatMap(([name, entry]) => (entry.entries ? name : []))
      : readdirSync(path);
    for (const name of names) {
      const child = lstatSync(`${path}/${name}`);
      if (child.isDirectory()) entries.set(name, await visit(`${path}/${name}`, child, before?.entries?.get(name)));
      else entries.set(name, stampOf(child, now));
    }
    return { ...stampOf(stats, now), entries };
  }
}

/**
 * Removes all that differs from the inventory, and drops it from the inventory too. One kind of change is left to
 * the checkout that follows, which sees it without reading the file: an edit in place, in a later second than the last.
 */
export async function sweep(
  root: string,
  inventory: Inventory,
  removeFolder: (path: string) => Promise<void>,
): Promise<void> {
  let folders = 0;
  const second = Math.floor((inventory.takenAt ?? 0) / 1000) * 1000;
  // Git reads its own dotfiles.
  const leftToGit = ([name, { entries, ctime }]: [string, Inventory]): boolean =>
    !entries && ctime < second && name[0] !== '.';
  await visit(root, lstatSync(root), inventory);

  async function visit(path: string, stats: Stats, folder: Inventory): Promise<void> {
    if (++folders % FOLDERS_PER_BREATH === 0) await breathe();
    if (stats.mode !== folder.mode) chmodSync(path, folder.mode);
    const sameNames = matches(folder, stats) && folder.entries;
    const names = sameNames ? [...sameNames].flatMap((entry) => (leftToGit(entry) ? [] : entry[0])) : readdirSync(path);
    for (const name of names) {
      const childPath = `${path}/${name}`;
      const child = lstatSync(childPath);
      const recorded = folder.entries?.get(name);
      if (!child.isDirectory()) {
        if (recorded && !recorded.entries && matches(recorded, child)) continue;
        unlinkSync(childPath);
      } else if (recorded?.entries) {
        await visit(childPath, child, recorded);
        continue;
      } else await removeFolder(childPath);
      folder.entries?.delete(name);
    }
  }
}

/** The topmost paths, relative to the root, that the inventory does not have. */
export function additions(root: string, { entries }: Inventory, prefix = ''): string[] {
  return readdirSync(`${root}/${prefix}`, { withFileTypes: true }).flatMap((child) => {
    const recorded = entries?.get(child.name);
    if (!recorded) return child.name.includes('\n') ? [] : prefix + child.name;
    return recorded.entries && child.isDirectory() ? additions(root, recorded, `${prefix}${child.name}/`) : [];
  });
}

/** Whether anything in the tree has changed at or after an instant of the file system's clock. */
export function changedSince(path: string, instant: number): boolean {
  const stats = lstatSync(path);
  if (stats.ctimeMs > instant) return true;
  return stats.isDirectory() && readdirSync(path).some((name) => changedSince(`${path}/${name}`, instant));
}

function stampOf({ ino, ctimeMs, mode }: Stats, now: number): Inventory {
  return { inode: ino, ctime: ctimeMs < now ? ctimeMs : Number.NaN, mode };
}

function matches(recorded: Inventory, stats: Stats): boolean {
  return recorded.inode === stats.ino && recorded.ctime === stats.ctimeMs;
}
