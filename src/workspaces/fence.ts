import { randomBytes } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import type { Mount, SandboxKind } from '../config/config.ts';
import { type Sandbox, WORKSPACE } from '../sandbox/sandbox.ts';
import { digest } from '../text/digest.ts';
import { inside } from './inside.ts';
import { type Position, type RepositoryView, type Submodule, writePrivateGit } from './private-git.ts';
import { removeSmallTree } from './remove-tree.ts';

/** What confines the runs in a workspace. */
export interface Confinement {
  stateDirectory: string;
  owner: string;
  sandbox: Sandbox;
}

/** Kept beside the private directory, so that the next worker can save the work of one that died. */
export interface FenceRecord extends Position {
  purpose: 'agent' | 'verify';
  sandbox: SandboxKind;
  workspace: string;
  /** The workspace is the user's own checkout, where we write nothing. */
  lent?: boolean;
  /** The paths of the filled submodules, in the order of their private directories. */
  submodules: string[];
  /** Their object folders. */
  borrowed: string[];
}

export type FenceRequest = Position & Pick<FenceRecord, 'purpose' | 'lent'> & { submodules: Submodule[] };

const RECORD = 'record.json';
const LOWERED = '.old';

/** A private git directory for one run, which sees it in place of the user's repository. */
export class Fence {
  readonly confinement: Confinement;
  readonly view: RepositoryView;
  readonly workspace: string;
  readonly record: FenceRecord;
  readonly folder: string;

  static async raise(
    confinement: Confinement,
    view: RepositoryView,
    workspace: string,
    { submodules, ...at }: FenceRequest,
  ): Promise<Fence> {
    const fence = new Fence(confinement, view, workspace, {
      ...at,
      workspace,
      sandbox: confinement.sandbox.kind,
      submodules: submodules.map(({ path }) => path),
      borrowed: submodules.flatMap(({ view }) => view.objectFolders),
    });
    await removeSmallTree(fence.folder);
    writePrivateGit({ git: fence.git.source, seed: fence.seed.source }, view, at, submodules);
    // Last, and whole: a fence without its record has had no run.
    writeFileSync(join(fence.folder, 'record.new'), JSON.stringify(fence.record));
    renameSync(join(fence.folder, 'record.new'), join(fence.folder, RECORD));
    return fence;
  }

  /** The fence of a run whose work was never saved. */
  static standing(confinement: Confinement, view: RepositoryView, workspace: string): Fence | undefined {
    const record = readRecord(folderOf(confinement.stateDirectory, workspace));
    return record && new Fence(confinement, view, workspace, record);
  }

  private constructor(confinement: Confinement, view: RepositoryView, workspace: string, record: FenceRecord) {
    this.confinement = confinement;
    this.view = view;
    this.workspace = workspace;
    this.record = record;
    this.folder = folderOf(confinement.stateDirectory, workspace);
  }

  get git(): Mount {
    return { source: join(this.folder, 'git'), target: '/vp/git', writable: true };
  }

  get seed(): Mount {
    return { source: join(this.folder, 'seed'), target: '/vp/seed', writable: false };
  }

  /** Readies the workspace for a start in the sandbox, and returns the mounts that it needs. */
  enter(): Mount[] {
    const { sandbox } = this.confinement;
    // A run may have closed these two, and no sandbox could then start.
    for (const folder of [this.workspace, this.git.source]) {
      mkdirSync(folder, { recursive: true });
      const { mode } = lstatSync(folder);
      if ((mode & 0o700) !== 0o700) chmodSync(folder, mode | 0o700);
    }
    const { lent, submodules } = this.record;
    const modules = submodules.flatMap((path, number) => {
      const dotGit = inside(this.workspace, `${path}/.git`);
      const stats = dotGit ? lstatSync(dotGit, { throwIfNoEntry: false }) : undefined;
      const module = `${sandbox.pathOf(this.git)}/modules/${number}`;
      if (dotGit && !stats && !lent) pointAt(dotGit, module);
      if (!lent || !stats?.isFile()) return [];
      const source = join(this.folder, `pointer-${number}`);
      pointAt(source, module);
      return { source, target: `${WORKSPACE}/${path}/.git`, writable: false };
    });
    const objects = [...this.view.objectFolders, ...this.record.borrowed].map((source) => ({
      source,
      target: source,
      writable: false,
    }));
    const dotGit = join(this.workspace, '.git');
    const target = `${WORKSPACE}/.git`;
    if (dotGit === this.view.repository.gitDir) return [this.git, ...objects, ...modules, { ...this.git, target }];

    // With no sandbox there are no mounts, so the workspace's own pointer changes until the work is saved.
    const source = sandbox.kind === 'none' && !lent ? dotGit : join(this.folder, 'pointer');
    pointAt(source, sandbox.pathOf(this.git));
    return [this.git, ...objects, ...modules, { source, target, writable: false }];
  }

  /** Makes the workspace an ordinary worktree of `gitDir` again. */
  leave(gitDir: string): void {
    pointAt(join(this.workspace, '.git'), gitDir);
    for (const path of this.record.submodules) {
      const dotGit = inside(this.workspace, `${path}/.git`);
      if (dotGit && lstatSync(dotGit, { throwIfNoEntry: false })?.isFile()) rmSync(dotGit);
    }
  }

  async lower(): Promise<void> {
    rmSync(join(this.folder, RECORD), { force: true });
    const bin = this.folder + LOWERED;
    await removeSmallTree(bin);
    if (existsSync(this.folder)) renameSync(this.folder, bin);
    // While the next step waits for git. What is left goes with the next fence, or with `vp clean`.
    setImmediate(() => removeSmallTree(bin).catch(() => {}));
  }

  /** Lowers the fence but keeps its private directory for a person, and says where. */
  setAside(): string {
    const kept = join(this.confinement.stateDirectory, 'kept', randomBytes(6).toString('hex'));
    mkdirSync(join(kept, '..'), { recursive: true });
    renameSync(this.folder, kept);
    return join(kept, 'git');
  }
}

export function hasUnsavedRun(stateDirectory: string, workspace: string): boolean {
  return readRecord(folderOf(stateDirectory, workspace)) !== undefined;
}

/** With no worker alive: the fences that hold no agent's work and guard no worktree. */
export function abandonedFences(stateDirectory: string): string[] {
  const folder = join(stateDirectory, 'fences');
  return (existsSync(folder) ? readdirSync(folder) : [])
    .map((name) => join(folder, name))
    .filter((fence) => {
      const record = readRecord(fence);
      return !record || (record.purpose === 'verify' && !existsSync(record.workspace));
    });
}

/** Makes `dotGit` a file that points at a git directory. A repository that a run put there is moved, not removed. */
export function pointAt(dotGit: string, gitDir: string): void {
  const pointer = `gitdir: ${gitDir}\n`;
  const stats = lstatSync(dotGit, { throwIfNoEntry: false });
  if (stats?.isFile() && stats.size === Buffer.byteLength(pointer) && readFileSync(dotGit, 'utf8') === pointer) return;
  if (stats?.isDirectory()) renameSync(dotGit, `${join(dotGit, '..')}.${randomBytes(4).toString('hex')}.git`);
  rmSync(dotGit, { force: true });
  writeFileSync(dotGit, pointer);
}

function folderOf(stateDirectory: string, workspace: string): string {
  return join(stateDirectory, 'fences', digest(workspace));
}

function readRecord(folder: string): FenceRecord | undefined {
  const file = join(folder, RECORD);
  return existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as FenceRecord) : undefined;
}
