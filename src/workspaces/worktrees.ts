import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Base } from '../git/base.ts';
import type { Repository } from '../git/checkout.ts';
import { currentBase } from '../git/current-base.ts';
import { git } from '../git/git.ts';
import { operationIn } from '../git/holders.ts';
import { isAncestor, readRef } from '../git/refs.ts';
import { readSettings } from '../git/settings.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { acquireLock, type Lock, tryLock } from '../store/lock.ts';
import { clearAway, createWorktree } from './create.ts';
import { type Confinement, pointAt } from './fence.ts';
import { viewOf } from './private-git.ts';
import { findRegistered, type Registration, unregister, WorktreeRefusal, worktreeLock } from './registry.ts';
import { isOnItsBranch, reasonToKeep } from './removable.ts';
import { type Spare, Spares } from './spares.ts';
import { Worktree } from './worktree.ts';

export interface WorktreeSettings extends Omit<Confinement, 'sandbox'> {
  repository: Repository;
  /** The real path of the folder that holds the worktrees. */
  folder: string;
  base: Base;
  /** Whether another card may follow, and reuse the files. */
  recycle: boolean;
  /** Whether to fetch the base before each card. */
  fetch: boolean;
  /** Whether cards land on the base as they are done. */
  landing?: boolean;
  onNotice(text: string): void;
}

export interface LoanRequest {
  sandbox: Sandbox;
  mustBeNew?: boolean;
  /** Fetch nothing, and do not bring a branch without commits up to its base. */
  asItIs?: boolean;
  /** Called when someone else holds the worktree. It may throw, so as not to wait. */
  onWait?(): void;
  signal?: AbortSignal;
}

/** A worktree that is ours until `close`. */
export interface Loan {
  worktree: Worktree;
  /** Whether the branch was there before. */
  continued: boolean;
  /** Removes the worktree only when asked to and when it holds no unsaved work. */
  close(remove: boolean): Promise<void>;
}

/** Lends the worktrees of one repository, each to one attempt at a time across all processes. */
export class Worktrees {
  readonly settings: WorktreeSettings;
  readonly spares: Spares;

  constructor(settings: WorktreeSettings) {
    this.settings = settings;
    this.spares = new Spares(settings.repository, settings.folder, settings.owner);
  }

  async open(branch: string, request: LoanRequest): Promise<Loan> {
    return this.#lend(await acquireLock(...this.#lockOf(branch), request), branch, request);
  }

  /** The branch's worktree, if there is one and nobody is using it. */
  async openIdle(branch: string, sandbox: Sandbox): Promise<Loan | undefined> {
    const lock = findRegistered(this.settings.repository, branch) && (await tryLock(...this.#lockOf(branch)));
    return lock && this.#lend(lock, branch, { sandbox, asItIs: true });
  }

  /** Lends a throw-away checkout of a commit. Git does not know of it, and nothing done in it is saved. */
  async withScratch<Result>(
    commit: string,
    sandbox: Sandbox,
    use: (scratch: Worktree) => Promise<Result>,
  ): Promise<Result> {
    const { repository, base } = this.settings;
    const settings = await readSettings(repository);
    const view = await viewOf(repository, settings, base.ref);
    const spare = await this.spares.checkOut(commit, settings);
    pointAt(join(spare.files, '.git'), spare.folder);
    const place = { branch: 'vp-scratch', path: spare.files, gitDir: spare.folder, complete: true };
    const scratch = new Worktree({ ...this.settings, sandbox }, view, place, {
      base: commit,
      tip: commit,
      fresh: true,
    });
    try {
      return await use(scratch);
    } finally {
      await Promise.all([scratch.abandonRun(), scratch.furnishing.removeHome()]);
      this.spares.discard(spare);
    }
  }

  async #lend(lock: Lock, branch: string, request: LoanRequest): Promise<Loan> {
    try {
      const { worktree, continued, spare } = await this.#prepare(branch, request);
      const close = async (remove: boolean): Promise<void> => {
        try {
          await worktree.furnishing.removeHome();
          if (!remove || worktree.holdsWork) return await worktree.keep();
          this.spares.takeBack(worktree.path, spare);
          unregister(worktree.registration);
        } finally {
          if (spare && existsSync(worktree.path)) this.spares.discard(spare);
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
    { sandbox, mustBeNew, asItIs, signal }: LoanRequest,
  ): Promise<Omit<Loan, 'close'> & { spare?: Spare }> {
    const { repository, recycle, base: from } = this.settings;
    const confinement = { ...this.settings, sandbox };
    const ref = `refs/heads/${branch}`;
    const settings = await readSettings(repository);
    const base = await currentBase(repository, from, {
      ...this.settings,
      fetch: this.settings.fetch && !asItIs,
      settings,
      signal,
    });
    const viewing = viewOf(repository, settings, from.ref);
    viewing.catch(() => {});

    const found = findRegistered(repository, branch);
    const kept = found?.complete && existsSync(found.path) ? found : undefined;
    if (found && !kept) await clearAway(confinement, await viewing, found);
    const tip = await readRef(repository, ref);
    if (mustBeNew && (tip || kept)) {
      throw new WorktreeRefusal(
        `The branch ${branch} exists already, and --existing is refuse. Delete it, or use --existing continue.`,
      );
    }
    if (kept) await this.#requireOurs(kept, tip);
    // A branch with nothing of its own starts again from the base, which may have moved on.
    const outdated = !asItIs && tip !== undefined && tip !== base && (await isAncestor(repository, tip, base));
    if (kept && tip && (!outdated || (await reasonToKeep(confinement.stateDirectory, repository, kept)))) {
      pointAt(join(kept.path, '.git'), kept.gitDir);
      return { worktree: new Worktree(confinement, await viewing, kept, { base, tip, fresh: false }), continued: true };
    }
    if (kept) await clearAway(confinement, await viewing, kept);
    const own = outdated ? undefined : tip;
    const { registration, spare } = await createWorktree(this, { branch, tip: own, base, settings, recycle, signal });
    const worktree = new Worktree(confinement, await viewing, registration, { base, tip: own ?? base, fresh: true });
    return { worktree, continued: tip !== undefined, spare };
  }

  async #requireOurs(kept: Registration, tip: string | undefined): Promise<void> {
    const { branch, path, gitDir } = kept;
    if (dirname(path) !== this.settings.folder) {
      throw new WorktreeRefusal(
        `${branch} has a worktree in another folder, ${path}. Use that --worktree-dir, or run: vp clean`,
      );
    }
    const busyWith = operationIn(gitDir) ?? ((await git(['ls-files', '--unmerged'], { gitDir })) && 'a conflict');
    if (busyWith) throw new WorktreeRefusal(`Somebody is in the middle of ${busyWith} in ${path}. Finish or abort it.`);
    if (tip && (await isOnItsBranch(kept))) return;
    throw new WorktreeRefusal(`The worktree ${path} is no longer on ${branch}. Switch it back, or remove it.`);
  }

  #lockOf(branch: string): [string, string] {
    return worktreeLock(this.settings.stateDirectory, this.settings.repository, branch);
  }
}
