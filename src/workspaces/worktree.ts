import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '../git/git.ts';
import { type Divergence, divergence } from '../git/refs.ts';
import { survey } from '../git/survey.ts';
import type { Launch, Sandbox } from '../sandbox/sandbox.ts';
import { emptyWorkTree } from './empty-work-tree.ts';
import { type Confinement, Fence, type FenceRecord } from './fence.ts';
import { Furnishing } from './furnishing.ts';
import { changedSince } from './inventory.ts';
import type { RepositoryView, Submodule } from './private-git.ts';
import type { Registration } from './registry.ts';
import { type Saved, saveWork } from './save.ts';
import { checkFence, runSaveScript, type SaveMode, standBy, standDown } from './save-script.ts';
import { fillSubmodules } from './submodules.ts';

/** A file in a worktree's git directory. Its ctime is the last moment at which all the work was in the repository. */
const SAVED_MARK = 'vp-saved';

/** What a launch needs to run in a worktree. */
export type Enclosure = Pick<Launch, 'workspace' | 'mounts' | 'home'>;

/** A card's worktree, or a throw-away checkout, while one attempt holds it. */
export class Worktree {
  readonly registration: Registration;
  /** The base's commit when the attempt began. */
  readonly base: string;
  readonly furnishing: Furnishing;
  readonly #confinement: Confinement;
  readonly #view: RepositoryView;
  #tip: string;
  /** The commit that the host's index matches, when that is known. */
  #indexed: string | undefined;
  #fence: Fence | undefined;
  /** Unknown for a kept worktree, which a person may have edited. */
  #unsaved: boolean | undefined;
  #submodules: { filled: Submodule[]; absent: string[] } | undefined;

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
    this.furnishing = new Furnishing(confinement.stateDirectory, view.repository, registration);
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
    if (this.#fence) return true;
    this.#unsaved ??= !isSaved(this.registration, this.#tip);
    return this.#unsaved;
  }

  /** Gives the submodules their files, and returns the paths of those that the user's checkout cannot supply. */
  async fillSubmodules(): Promise<string[]> {
    const { repository } = this.#view;
    // Only the user's own submodules can be filled, so most repositories need no look at the tip.
    if ((await survey(repository, this.base)).submodules.length === 0) return [];
    this.#submodules ??= await fillSubmodules(repository, this.registration, this.#tip, !this.holdsWork);
    return this.#submodules.absent;
  }

  /**
   * Raises a new fence for one run. `save` or `abandonRun` must follow that run.
   * `pristine` first removes every file that is neither in the commit nor provided, ignored ones too.
   */
  async fence(
    purpose: FenceRecord['purpose'],
    { sandbox = this.#confinement.sandbox, pristine }: { sandbox?: Sandbox; pristine?: boolean } = {},
  ): Promise<Enclosure> {
    await Promise.all([this.#refreshIndex(), this.fillSubmodules()]);
    const { branch, gitDir } = this.registration;
    rmSync(join(gitDir, SAVED_MARK), { force: true });
    const at = { ref: `refs/heads/${branch}`, tip: this.#tip, index: join(gitDir, 'index') };
    const contents = { purpose, provided: this.furnishing.entries, submodules: this.#submodules?.filled ?? [] };
    this.#fence = await Fence.raise({ ...this.#confinement, sandbox }, this.#view, this.path, { ...at, ...contents });
    await checkFence(this.#fence);
    if (pristine) await runSaveScript(this.#fence, 'pristine');
    standBy(this.#fence);
    return { workspace: this.path, mounts: this.#fence.enter(), home: this.furnishing.home };
  }

  async save(mode: SaveMode, message: string): Promise<Saved> {
    const fence = this.#fence;
    if (!fence) throw new Error('There is no run to save.');
    const { gitDir } = this.registration;
    const simple =
      fence.record.tip === this.base && (await survey(this.#view.repository, this.base)).submodules.length === 0;
    const saved = await saveWork(fence, { mode, message, simple, expendable: this.base }).finally(() =>
      fence.leave(gitDir),
    );
    this.#fence = undefined;
    this.#submodules = undefined;
    this.#tip = saved.tip;
    this.#unsaved = saved.unsaved;
    if (!saved.unsaved) writeFileSync(join(gitDir, SAVED_MARK), saved.tip);
    return saved;
  }

  /** Lowers the fence with nothing saved and the files left as they are. Never for an agent's run. */
  async abandonRun(): Promise<void> {
    if (!this.#fence) return;
    await standDown(this.#fence);
    this.#fence.leave(this.registration.gitDir);
    await this.#fence.lower();
    this.#fence = undefined;
  }

  divergence(): Promise<Divergence> {
    return divergence(this.#view.repository, this.base, this.#tip);
  }

  /** Leaves the worktree as a person expects to find it. */
  async keep(): Promise<void> {
    if (this.#fence) return standDown(this.#fence);
    await this.#refreshIndex();
    // There may have been no run at all, as when setup failed.
    if (this.#unsaved === false) writeFileSync(join(this.registration.gitDir, SAVED_MARK), this.#tip);
  }

  async #refreshIndex(): Promise<void> {
    if (this.#indexed === this.#tip) return;
    const workTree = emptyWorkTree(this.#confinement.stateDirectory);
    const { gitDir } = this.registration;
    await git(['read-tree', '--reset', '-i', this.#tip], { gitDir, workTree });
    this.#indexed = this.#tip;
  }
}

/** Whether nothing in the worktree has changed since its work was saved as `tip`. */
export function isSaved({ path, gitDir }: Registration, tip: string): boolean {
  const mark = join(gitDir, SAVED_MARK);
  try {
    return readFileSync(mark, 'utf8') === tip && !changedSince(path, statSync(mark).ctimeMs);
  } catch {
    return false;
  }
}
