import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Mount } from '../config/config.ts';
import { git } from '../git/git.ts';
import { type Commit, commitsSince } from '../git/refs.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { type Confinement, Fence, type FenceRecord, pointAt } from './fence.ts';
import { changedSince } from './inventory.ts';
import type { RepositoryView } from './private-git.ts';
import type { Registration } from './registry.ts';
import { type Saved, saveWork } from './save.ts';
import { checkFence, type SaveMode } from './save-script.ts';

/** A file in a worktree's git directory. Its ctime is the last moment at which all the work was in the repository. */
const SAVED_MARK = 'vp-saved';

/** A card's worktree, while one attempt holds it. */
export class Worktree {
  readonly registration: Registration;
  /** The base's commit when the attempt began. */
  readonly base: string;
  readonly #confinement: Confinement;
  readonly #view: RepositoryView;
  #tip: string;
  /** The commit that the host's index matches, when that is known. */
  #indexed: string | undefined;
  #fence: Fence | undefined;
  /** Unknown for a kept worktree, which a person may have edited. */
  #unsaved: boolean | undefined;

  constructor(
    confinement: Confinement,
    view: RepositoryView,
    registration: Registration,
    { base, tip, fresh }: { base: string; tip: string; fresh: boolean },
  ) {
    this.#confinement = confinement;
    this.#view = view;
    this.registration = registration;
    this.base = base;
    this.#tip = tip;
    this.#indexed = fresh ? tip : undefined;
    this.#fence = fresh ? undefined : Fence.standing(confinement, view, registration.path);
    this.#unsaved = fresh ? false : undefined;
  }

  get path(): string {
    return this.registration.path;
  }

  get tip(): string {
    return this.#tip;
  }

  /** The run whose work is not saved yet. On a worktree just opened, that of a worker that died. */
  get pendingRun(): FenceRecord | undefined {
    return this.#fence?.record;
  }

  /** Whether the worktree holds anything that the repository does not. */
  get holdsWork(): boolean {
    return this.#fence !== undefined || (this.#unsaved ?? !isSaved(this.registration));
  }

  /** Raises a new fence, and returns the mounts for the run behind it. `save` must follow that run. */
  async fence(purpose: FenceRecord['purpose'], sandbox: Sandbox = this.#confinement.sandbox): Promise<Mount[]> {
    await this.#refreshIndex();
    const { branch, gitDir } = this.registration;
    rmSync(join(gitDir, SAVED_MARK), { force: true });
    const at = { purpose, ref: `refs/heads/${branch}`, tip: this.#tip, index: join(gitDir, 'index') };
    this.#fence = await Fence.raise({ ...this.#confinement, sandbox }, this.#view, this.path, at);
    await checkFence(this.#fence);
    return this.#fence.enter();
  }

  async save(mode: SaveMode, message: string): Promise<Saved> {
    if (!this.#fence) throw new Error('There is no run to save.');
    const { gitDir } = this.registration;
    const saving = saveWork(this.#fence, { mode, message, expendable: this.base });
    const saved = await saving.finally(() => pointAt(join(this.path, '.git'), gitDir));
    this.#fence = undefined;
    this.#tip = saved.tip;
    this.#unsaved = saved.unsaved;
    if (!saved.unsaved) writeFileSync(join(gitDir, SAVED_MARK), '');
    return saved;
  }

  commits(): Promise<Commit[]> {
    return commitsSince(this.#view.repository, this.base, this.#tip);
  }

  /** Leaves the worktree as a person expects to find it. */
  async keep(): Promise<void> {
    if (!this.#fence) await this.#refreshIndex();
  }

  async #refreshIndex(): Promise<void> {
    if (this.#indexed === this.#tip) return;
    // Given the real folder, git would read files that an agent wrote, through filters that an agent picked.
    const workTree = join(this.#confinement.stateDirectory, 'empty');
    mkdirSync(workTree, { recursive: true });
    const { gitDir } = this.registration;
    await git(['read-tree', '--reset', '-i', this.#tip], { gitDir, workTree });
    this.#indexed = this.#tip;
  }
}

/** Whether nothing in the worktree has changed since its work was last saved. */
export function isSaved({ path, gitDir }: Registration): boolean {
  try {
    return !changedSince(path, statSync(join(gitDir, SAVED_MARK)).ctimeMs);
  } catch {
    return false;
  }
}
