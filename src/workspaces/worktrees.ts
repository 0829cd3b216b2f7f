import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Mount } from '../config/config.ts';
import type { Base } from '../git/base.ts';
import type { Repository } from '../git/checkout.ts';
import { GitError, git } from '../git/git.ts';
import { readRef } from '../git/refs.ts';
import { readSettings } from '../git/settings.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { acquireLock, type Lock, tryLock } from '../store/lock.ts';
import { clearAway, createWorktree } from './create.ts';
import { type Confinement, Fence, pointAt } from './fence.ts';
import { viewOf } from './private-git.ts';
import { checkedOutElsewhere, findRegistered, unregister, WorktreeRefusal, worktreeLock } from './registry.ts';
import { type Spare, Spares } from './spares.ts';
import { Worktree } from './worktree.ts';

export interface WorktreeSettings extends Omit<Confinement, 'sandbox'> {
  repository: Repository;
  /** The real path of the folder that holds the worktrees. */
  folder: string;
  base: Base;
  /** Whether another card may follow, and reuse the files. */
  recycle: boolean;
}

export interface LoanRequest {
  sandbox: Sandbox;
  mustBeNew?: boolean;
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
    return lock && this.#lend(lock, branch, { sandbox });
  }

  /** Lends a throw-away checkout of a commit, behind a fence. */
  async withCheckout<Result>(
    commit: string,
    sandbox: Sandbox,
    use: (workspace: string, mounts: Mount[]) => Promise<Result>,
  ): Promise<Result> {
    const { repository, base } = this.settings;
    const settings = await readSettings(repository);
    const view = await viewOf(repository, settings, base.ref);
    const spare = await this.spares.checkOut(commit, settings);
    pointAt(join(spare.files, '.git'), spare.folder);
    const at = { purpose: 'verify', ref: 'refs/heads/vp-base', tip: commit, index: spare.index } as const;
    const fence = await Fence.raise({ ...this.settings, sandbox }, view, spare.files, at);
    try {
      return await use(spare.files, fence.enter());
    } finally {
      await fence.lower();
      this.spares.discard(spare);
    }
  }

  async #lend(lock: Lock, branch: string, request: LoanRequest): Promise<Loan> {
    try {
      const { worktree, continued, spare } = await this.#prepare(branch, request);
      const close = async (remove: boolean): Promise<void> => {
        try {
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
    { sandbox, mustBeNew, signal }: LoanRequest,
  ): Promise<Omit<Loan, 'close'> & { spare?: Spare }> {
    const { repository, folder, recycle, base: from } = this.settings;
    const confinement = { ...this.settings, sandbox };
    const ref = `refs/heads/${branch}`;
    const [settings, base] = await Promise.all([
      readSettings(repository),
      from.ref ? readRef(repository, from.ref) : from.commit,
    ]);
    if (!base)
      throw new GitError('no-base', `The base ${from.name} is gone from ${repository.root}. Name one with --base.`);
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
    if (!kept) {
      const { registration, spare } = await createWorktree(this, { branch, tip, base, settings, recycle, signal });
      const worktree = new Worktree(confinement, await viewing, registration, { base, tip: tip ?? base, fresh: true });
      return { worktree, continued: tip !== undefined, spare };
    }

    if (dirname(kept.path) !== folder) throw checkedOutElsewhere(branch, kept.path);
    const head = await git(['symbolic-ref', '-q', 'HEAD'], { gitDir: kept.gitDir }).catch(() => undefined);
    if (!tip || head !== ref)
      throw new WorktreeRefusal(`The worktree ${kept.path} is no longer on ${branch}. Switch it back, or remove it.`);
    pointAt(join(kept.path, '.git'), kept.gitDir);
    return { worktree: new Worktree(confinement, await viewing, kept, { base, tip, fresh: false }), continued: true };
  }

  #lockOf(branch: string): [string, string] {
    return worktreeLock(this.settings.stateDirectory, this.settings.repository, branch);
  }
}
