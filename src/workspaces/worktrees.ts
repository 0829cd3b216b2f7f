import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Mount } from '../config/config.ts';
import { UserError } from '../errors.ts';
import type { Base } from '../git/base.ts';
import type { Repository } from '../git/checkout.ts';
import { GitError, git } from '../git/git.ts';
import { readRef } from '../git/refs.ts';
import { type GitSettings, readSettings } from '../git/settings.ts';
import { acquireLock, type Lock, tryLock } from '../store/lock.ts';
import { digest } from '../text/digest.ts';
import { type Confinement, Fence, hasUnsavedRun, pointAt } from './fence.ts';
import { takeInventory } from './inventory.ts';
import { copyIndex, type RepositoryView, viewOf } from './private-git.ts';
import { listRegistered, markComplete, type Registration, register, unregister } from './registry.ts';
import { removeTree } from './remove-tree.ts';
import { saveWork } from './save.ts';
import { type Spare, Spares } from './spares.ts';
import { Worktree } from './worktree.ts';

export interface WorktreeSettings {
  repository: Repository;
  /** The real path of the folder that holds the worktrees. */
  folder: string;
  base: Base;
  /** Whether another card may follow, and reuse the files. */
  recycle: boolean;
}

/** A worktree that is ours until `close`. */
export interface Loan {
  worktree: Worktree;
  /** Whether the branch was there before. */
  continued: boolean;
  /** Removes the worktree only when asked to and when it holds no unsaved work. */
  close(remove: boolean): Promise<void>;
}

/** This branch cannot be given a worktree until a person acts. */
export class WorktreeRefusal extends UserError {}

/** Lends the worktrees of one repository, each to one attempt at a time across all processes. */
export class Worktrees {
  readonly spares: Spares;
  readonly #confinement: Confinement;
  readonly #settings: WorktreeSettings;

  constructor(confinement: Confinement, settings: WorktreeSettings) {
    this.#confinement = confinement;
    this.#settings = settings;
    this.spares = new Spares(settings.repository, settings.folder, confinement.owner);
  }

  async open(branch: string, { mustBeNew, signal }: { mustBeNew: boolean; signal: AbortSignal }): Promise<Loan> {
    const lock = await acquireLock(...this.#lockOf(branch), { signal });
    return this.#lend(lock, branch, mustBeNew, signal);
  }

  /** The branch's worktree, if there is one and nobody is using it. */
  async openIdle(branch: string): Promise<Loan | undefined> {
    const lock = this.#find(branch)?.complete && (await tryLock(...this.#lockOf(branch)));
    return lock ? this.#lend(lock, branch, false) : undefined;
  }

  /** Lends a throw-away checkout of a commit, behind a fence. */
  async withCheckout<Result>(
    commit: string,
    confinement: Confinement,
    use: (workspace: string, mounts: Mount[]) => Promise<Result>,
  ): Promise<Result> {
    const settings = await readSettings(this.#settings.repository);
    const [spare, view] = await Promise.all([this.spares.checkOut(commit, settings), this.#view(settings)]);
    pointAt(join(spare.files, '.git'), spare.folder);
    const at = { purpose: 'verify', ref: 'refs/heads/vp-base', tip: commit, index: spare.index } as const;
    const fence = await Fence.raise(confinement, view, spare.files, at);
    try {
      return await use(spare.files, fence.enter());
    } finally {
      await fence.lower();
      this.spares.discard(spare);
    }
  }

  async #lend(lock: Lock, branch: string, mustBeNew: boolean, signal?: AbortSignal): Promise<Loan> {
    try {
      const { worktree, continued, spare } = await this.#prepare(branch, mustBeNew, signal);
      const close = async (remove: boolean): Promise<void> => {
        try {
          if (!remove || worktree.holdsWork) return await worktree.keep();
          this.spares.takeBack(worktree.path, spare);
          unregister(worktree.registration);
        } finally {
          if (spare && !existsSync(spare.files)) this.spares.discard(spare);
          lock.release();
        }
      };
      return { worktree, continued, close };
    } catch (error) {
      lock.release();
      throw error;
    }
  }

  async #prepare(
    branch: string,
    mustBeNew: boolean,
    signal?: AbortSignal,
  ): Promise<{ worktree: Worktree; continued: boolean; spare?: Spare }> {
    const { repository, base: from } = this.#settings;
    const ref = `refs/heads/${branch}`;
    const [settings, base] = await Promise.all([
      readSettings(repository),
      from.ref ? readRef(repository, from.ref) : from.commit,
    ]);
    if (!base)
      throw new GitError('no-base', `The base ${from.name} is gone from ${repository.root}. Name one with --base.`);
    const kept = await this.#reconcile(branch, settings);
    const tip = await readRef(repository, ref);
    if (mustBeNew && (tip || kept)) {
      throw new WorktreeRefusal(
        `The branch ${branch} exists already, and --existing is refuse. Delete it, or use --existing continue.`,
      );
    }
    if (kept) {
      const head = await git(['symbolic-ref', '-q', 'HEAD'], { gitDir: kept.gitDir }).catch(() => undefined);
      if (!tip || head !== ref) {
        throw new WorktreeRefusal(`The worktree ${kept.path} is no longer on ${branch}. Switch it back, or remove it.`);
      }
      pointAt(join(kept.path, '.git'), kept.gitDir);
      const view = await this.#view(settings);
      return { worktree: new Worktree(this.#confinement, view, kept, { base, tip, fresh: false }), continued: true };
    }
    const viewing = this.#view(settings);
    viewing.catch(() => {});
    const { registration, spare } = await this.#create(branch, tip, base, settings, signal);
    const worktree = new Worktree(this.#confinement, await viewing, registration, {
      base,
      tip: tip ?? base,
      fresh: true,
    });
    return { worktree, continued: tip !== undefined, spare };
  }

  /** The branch's kept worktree, after clearing away one that is half made or whose folder was deleted. */
  async #reconcile(branch: string, settings: GitSettings): Promise<Registration | undefined> {
    const found = this.#find(branch);
    if (!found) return undefined;
    if (found.complete && existsSync(found.path)) {
      if (dirname(found.path) === this.#settings.folder) return found;
      throw elsewhere(branch, found.path);
    }
    if (hasUnsavedRun(this.#confinement.stateDirectory, found.path)) {
      mkdirSync(found.path, { recursive: true });
      pointAt(join(found.path, '.git'), found.gitDir);
      const fence = Fence.standing(this.#confinement, await this.#view(settings), found.path);
      if (fence) await saveWork(fence, { mode: 'commits', message: '' }).finally(() => removeTree(found.path));
    }
    await removeTree(found.path);
    unregister(found);
    return undefined;
  }

  async #create(
    branch: string,
    tip: string | undefined,
    base: string,
    settings: GitSettings,
    signal?: AbortSignal,
  ): Promise<{ registration: Registration; spare: Spare }> {
    const { repository, folder, recycle } = this.#settings;
    const [checkout, entry] = await Promise.allSettled([
      this.spares.checkOut(tip ?? base, settings, signal),
      this.#oneAtATime(() => register(repository, folder, branch, tip ? undefined : base)),
    ]);
    if (checkout.status === 'rejected' || entry.status === 'rejected') {
      if (checkout.status === 'fulfilled') this.spares.discard(checkout.value);
      if (entry.status === 'fulfilled') await this.#reconcile(branch, settings);
      const error: unknown = entry.status === 'rejected' ? entry.reason : (checkout as PromiseRejectedResult).reason;
      const place = error instanceof GitError && error.kind === 'checked-out' && /at '(.*)'/.exec(error.message)?.[1];
      throw place ? elsewhere(branch, place) : error;
    }
    const [spare, registration] = [checkout.value, entry.value];
    rmSync(join(registration.path, '.git'));
    renameSync(spare.files, registration.path);
    // The files of an agent's commit were shaped by its .gitattributes, which must not reach the next card.
    spare.inventory = recycle && !tip ? await takeInventory(registration.path, spare.inventory) : undefined;
    pointAt(join(registration.path, '.git'), registration.gitDir);
    copyIndex(spare.index, join(registration.gitDir, 'index'));
    markComplete(registration);
    return { registration, spare };
  }

  // `git worktree add` reads every other entry, and dies on one that is being written.
  async #oneAtATime<Result>(work: () => Promise<Result>): Promise<Result> {
    const lock = await acquireLock(...this.#lockOf(''));
    return work().finally(lock.release);
  }

  #view(settings: GitSettings): Promise<RepositoryView> {
    return viewOf(this.#settings.repository, settings, this.#settings.base.ref);
  }

  #find(branch: string): Registration | undefined {
    return listRegistered(this.#settings.repository).find((entry) => entry.branch === branch);
  }

  #lockOf(branch: string): [string, string] {
    return worktreeLock(this.#confinement.stateDirectory, this.#settings.repository, branch);
  }
}

export function worktreeLock(stateDirectory: string, repository: Repository, branch: string): [string, string] {
  return [join(stateDirectory, 'locks'), `worktree-${digest(repository.commonDir, branch)}`];
}

function elsewhere(branch: string, path: string): WorktreeRefusal {
  return new WorktreeRefusal(`The branch ${branch} is checked out in ${path}. Switch that checkout to another branch.`);
}
