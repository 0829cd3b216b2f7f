import { existsSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UserError } from '../errors.ts';
import { inside } from './inside.ts';
import { changedSince } from './inventory.ts';
import { removeTree } from './remove-tree.ts';

/** Files and folders to copy into a workspace. */
export interface Provision {
  /** Names this very content. */
  key: string;
  from: string;
  /** Relative paths, none inside another. */
  entries: string[];
  /** Copy what a link points at, not the link. */
  follow?: boolean;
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
  async place({ key, from, entries, follow }: Provision, tracked: Pick<Set<string>, 'has'> = new Set()): Promise<void> {
    const before = this.#read();
    if (before.entries.length + entries.length === 0) return;
    const wanted = entries.filter((entry) => !tracked.has(entry));
    const all = [...new Set([...before.entries, ...wanted])].filter((entry) => !tracked.has(entry));
    const stale = all.filter((entry) => before.key !== key || !this.#isUntouched(entry, before.at));
    // Recorded first: whatever a crash leaves must still be kept out of commits.
    this.adopt('', all);
    await removeTree(...stale.flatMap((entry) => inside(this.#root, entry) ?? []));
    const byFolder = new Map<string, string[]>();
    for (const entry of stale.filter((name) => wanted.includes(name))) {
      const target = inside(this.#root, entry, 'make');
      if (target) byFolder.set(dirname(target), [...(byFolder.get(dirname(target)) ?? []), join(from, entry)]);
    }
    for (const [folder, sources] of byFolder) await copy(sources, folder, follow);
    this.adopt(key, wanted);
  }

  /** Records entries that are in place already. */
  adopt(key: string, entries: string[]): void {
    writeFileSync(`${this.#record}.new`, JSON.stringify({ key, entries }));
    renameSync(`${this.#record}.new`, this.#record);
  }

  #read(): { key: string; entries: string[]; at: number } {
    if (!existsSync(this.#record)) return { key: '', entries: [], at: 0 };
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
async function copy(sources: string[], folder: string, follow = false): Promise<void> {
  const { execa } = await import('execa');
  const sharing = process.platform === 'linux' ? ['-a', '--reflink=auto'] : ['-a'];
  const { failed, stderr } = await execa('cp', [...sharing, ...(follow ? ['-L'] : []), '--', ...sources, folder], {
    stdin: 'ignore',
    reject: false,
  });
  if (failed) throw new UserError(`Could not copy files into ${folder}: ${stderr.slice(0, 500)}`);
}
