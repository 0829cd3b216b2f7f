import { existsSync, lstatSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { hostPath } from '../config/host-path.ts';
import { UserError } from '../errors.ts';
import { inside } from './inside.ts';
import { changedSince } from './inventory.ts';
import { copyOwnFile } from './own-file.ts';
import { removeTree } from './remove-tree.ts';

/** Files and folders to copy into a workspace. */
export interface Provision {
  /** Names this very content. */
  key: string;
  from: string;
  /** Relative paths, none inside another. */
  entries: string[];
  /** The entries are files of a checkout. A link gives what it points at, if that is one too. */
  follow?: boolean;
  /** Entries that are written as they were read, whatever has become of them since. */
  snapshots?: Map<string, { bytes: Buffer; mode: number }>;
}

interface Placed {
  key: string;
  entries: string[];
  folders: string[];
  at: number;
}

export const NOTHING: Provision = { key: '', from: '', entries: [] };

/** What we have put in a folder besides its commit. It is recorded outside, so a later attempt knows it too. */
export class Provided {
  readonly #root: string;
  readonly #record: string;

  constructor(root: string, record: string) {
    this.#root = root;
    this.#record = record;
  }

  get entries(): string[] {
    return this.#read().entries;
  }

  /** Whether all of that content is here, as it was put. */
  isIntact(key: string): boolean {
    const now = this.#read();
    return now.key === key && now.entries.every((entry) => this.#isUntouched(entry, now.at));
  }

  /** Replaces what was provided before, leaving the entries that no run has touched. `tracked` ones are the commit's now. */
  async place(
    { key, from, entries, follow, snapshots }: Provision,
    tracked: Pick<Set<string>, 'has'> = new Set(),
  ): Promise<void> {
    const before = this.#read();
    if (before.entries.length + entries.length === 0) return;
    const wanted = entries.filter((entry) => !tracked.has(entry));
    const all = [...new Set([...before.entries, ...wanted])].filter((entry) => !tracked.has(entry));
    const stale = all.flatMap((entry) =>
      before.key === key && wanted.includes(entry) ? this.#touchedParts(entry, from, before) : entry,
    );
    // Recorded first: whatever a crash leaves must still be kept out of commits.
    this.adopt('', all);
    await removeTree(...stale.flatMap((entry) => inside(this.#root, entry) ?? []));
    const byFolder = new Map<string, string[]>();
    const isWanted = (path: string): boolean =>
      wanted.includes(path) ||
      (wanted.includes(dirname(path)) && lstatSync(join(from, path), { throwIfNoEntry: false }) !== undefined);
    for (const entry of stale.filter(isWanted)) {
      const target = inside(this.#root, entry, 'make');
      const snapshot = snapshots?.get(entry);
      if (target && snapshot) writeFileSync(target, snapshot.bytes, { mode: snapshot.mode, flag: 'wx' });
      else if (target && follow) await copyOwnFile(from, entry, target);
      else if (target) byFolder.set(dirname(target), [...(byFolder.get(dirname(target)) ?? []), join(from, entry)]);
    }
    for (const [folder, sources] of byFolder) await copy(sources, folder);
    this.adopt(key, wanted);
  }

  /** Records entries that are in place already. */
  adopt(key: string, entries: string[]): void {
    writeFileSync(
      `${this.#record}.new`,
      JSON.stringify({ key, entries, folders: entries.map((entry) => this.#folderStamp(entry)) }),
    );
    renameSync(`${this.#record}.new`, this.#record);
  }

  /** Tools keep caches in `node_modules`, which is no reason to copy all of it again. */
  #touchedParts(entry: string, from: string, { entries, folders, at }: Placed): string[] {
    const stamp = this.#folderStamp(entry);
    if (!stamp || stamp !== folders[entries.indexOf(entry)]) return this.#isUntouched(entry, at) ? [] : [entry];
    const names = new Set([from, this.#root].flatMap((root) => readdirSync(join(root, entry))));
    // A name that is not UTF-8 cannot be given to rm or cp from here.
    if ([...names].some((name) => name.includes('\ufffd'))) return [entry];
    return [...names].map((name) => `${entry}/${name}`).filter((part) => !this.#isUntouched(part, at));
  }

  /** Tells the very folder that we put there from one that a run moved into its place. */
  #folderStamp(entry: string): string {
    const path = inside(this.#root, entry);
    const stats = path ? lstatSync(path, { throwIfNoEntry: false }) : undefined;
    return stats?.isDirectory() ? `${stats.ino} ${stats.birthtimeMs} ${stats.mode}` : '';
  }

  #read(): Placed {
    if (!existsSync(this.#record)) return { key: '', entries: [], folders: [], at: 0 };
    return { ...JSON.parse(readFileSync(this.#record, 'utf8')), at: statSync(this.#record).ctimeMs };
  }

  #isUntouched(entry: string, since: number): boolean {
    try {
      const path = inside(this.#root, entry);
      return path !== undefined && !changedSince(path, since);
    } catch {
      return false;
    }
  }
}

// cp shares blocks where the file system can, and is many times faster than copying from here.
async function copy(sources: string[], folder: string): Promise<void> {
  const { execa } = await import('execa');
  const sharing = process.platform === 'linux' ? ['-a', '--reflink=auto'] : ['-a'];
  const { failed, stderr } = await execa('cp', [...sharing, '--', ...sources, folder], {
    stdin: 'ignore',
    reject: false,
    env: { PATH: hostPath() },
  });
  if (failed) throw new UserError(`Could not copy files into ${folder}: ${stderr.slice(0, 500)}`);
}
