import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from '../git/checkout.ts';
import { trackedAmong } from '../git/survey.ts';
import { digest } from '../text/digest.ts';
import { NOTHING, Provided, type Provision } from './provided.ts';
import type { Registration } from './registry.ts';
import { removeTree } from './remove-tree.ts';
import type { SetupResult } from './setup-cache.ts';

/** All that a worktree is given besides its commit: copied files, the result of setup, and a home with its caches. */
export class Furnishing {
  readonly setup: Provided;
  /** The folder that runs get as their home, once a setup has filled one. */
  home: string | undefined;
  readonly #copies: Provided;
  readonly #repository: Repository;
  readonly #homeFolder: string;
  readonly #inHome: Provided;

  constructor(stateDirectory: string, repository: Repository, { path, gitDir }: Registration) {
    this.#repository = repository;
    this.setup = new Provided(path, join(gitDir, 'vp-setup'));
    this.#copies = new Provided(path, join(gitDir, 'vp-copies'));
    this.#homeFolder = join(stateDirectory, 'homes', digest(path));
    this.#inHome = new Provided(this.#homeFolder, join(gitDir, 'vp-home'));
  }

  /** The paths that must never be committed. */
  get entries(): string[] {
    return [...this.setup.entries, ...this.#copies.entries];
  }

  placeCopies(copies: Provision, tip: string): Promise<void> {
    return this.#place(this.#copies, copies, tip);
  }

  /** Undoes whatever runs did to an earlier result. Without a result, removes the earlier one. */
  async placeSetup(result: SetupResult | undefined, tip: string): Promise<void> {
    await Promise.all([this.#place(this.setup, result?.files ?? NOTHING, tip), result && this.#placeHome(result.home)]);
    if (!result) await this.removeHome();
  }

  async removeHome(): Promise<void> {
    if (this.home) await removeTree(this.home);
    this.home = undefined;
  }

  async #place(provided: Provided, provision: Provision, tip: string): Promise<void> {
    const paths = [...new Set([...provided.entries, ...provision.entries])];
    await provided.place(provision, await trackedAmong(this.#repository, tip, paths));
  }

  async #placeHome(provision: Provision): Promise<void> {
    this.home = this.#homeFolder;
    mkdirSync(this.home, { recursive: true });
    const strays = readdirSync(this.home).filter((name) => !provision.entries.includes(name));
    await removeTree(...strays.map((name) => join(this.#homeFolder, name)));
    await this.#inHome.place(provision);
  }
}
