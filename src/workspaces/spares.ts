import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmdirSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { checkOutFiles } from '../git/check-out.ts';
import type { Repository } from '../git/checkout.ts';
import type { GitSettings } from '../git/settings.ts';
import { type Inventory, sweep } from './inventory.ts';
import { removeLargeTree, removeTree } from './remove-tree.ts';

/** Checked-out files that git does not know as a worktree yet, or any more. */
export interface Spare {
  /** Holds the other two. */
  folder: string;
  files: string;
  index: string;
  inventory?: Inventory;
}

const PREFIX = '.vp-spare-';

/**
 * Makes checkouts aside, to be moved into place whole, and takes them back when a card is done:
 * sweeping the last card's files is several times faster than checking all of them out again.
 */
export class Spares {
  readonly #repository: Repository;
  readonly #folder: string;
  readonly #owner: string;
  readonly #swept: Promise<Spare | undefined>[] = [];
  readonly #removals = new Set<Promise<void>>();

  constructor(repository: Repository, folder: string, owner: string) {
    this.#repository = repository;
    this.#folder = folder;
    this.#owner = owner;
  }

  async checkOut(commit: string, settings: GitSettings, signal?: AbortSignal): Promise<Spare> {
    const recycled = await this.#swept.shift();
    const spare = recycled ?? this.empty();
    try {
      await checkOutFiles(this.#repository, commit, spare, { settings, signal });
      return spare;
    } catch (error) {
      this.discard(spare);
      if (recycled && !signal?.aborted) return this.checkOut(commit, settings, signal);
      throw error;
    }
  }

  empty(): Spare {
    mkdirSync(this.#folder, { recursive: true });
    const folder = mkdtempSync(join(this.#folder, `${PREFIX}${this.#owner}-`));
    return { folder, files: join(folder, 'files'), index: join(folder, 'index') };
  }

  /** Moves the files at `path` out of the way at once, then sweeps or removes them in the background. */
  takeBack(path: string, spare: Spare = this.empty()): void {
    renameSync(path, spare.files);
    if (!spare.inventory) this.discard(spare);
    else this.#swept.push(this.#sweep(spare, spare.inventory));
  }

  discard({ folder }: Pick<Spare, 'folder'>): void {
    // What cannot be removed now is tried again once its owner is dead.
    const removal = removeLargeTree(folder)
      .catch(() => {})
      .finally(() => this.#removals.delete(removal));
    this.#removals.add(removal);
  }

  /** The spares that dead workers left behind. */
  async orphans(isAlive: (owner: string) => Promise<boolean>): Promise<string[]> {
    const names = existsSync(this.#folder) ? readdirSync(this.#folder).filter((name) => name.startsWith(PREFIX)) : [];
    const alive = await Promise.all(names.map((name) => isAlive(name.slice(PREFIX.length).split('-')[0] ?? '')));
    return names.filter((_, index) => !alive[index]).map((name) => join(this.#folder, name));
  }

  async close(): Promise<void> {
    for (const spare of await Promise.all(this.#swept.splice(0))) if (spare) this.discard(spare);
    await Promise.all(this.#removals);
    try {
      rmdirSync(this.#folder);
    } catch {
      // It holds kept worktrees, or was never made.
    }
  }

  /** The next card need not wait for the removal of a `node_modules`. */
  async #throwOut(path: string): Promise<void> {
    const bin = this.empty();
    await rename(path, bin.files).catch(() => removeTree(path));
    this.discard(bin);
  }

  async #sweep(spare: Spare, inventory: Inventory): Promise<Spare | undefined> {
    try {
      await sweep(spare.files, inventory, (path) => this.#throwOut(path));
      return spare;
    } catch {
      this.discard(spare);
      return undefined;
    }
  }
}
