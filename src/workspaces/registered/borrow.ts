import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { isAllowed, notAllowedMessage } from '../../config/allowed-dirs.ts';
import type { Mount } from '../../config/config.ts';
import type { Paths } from '../../config/paths.ts';
import { UserError } from '../../errors.ts';
import { SandboxError } from '../../sandbox/sandbox.ts';
import { acquireLock } from '../../store/lock.ts';
import { ringAll } from '../../store/owners.ts';
import { digest } from '../../text/digest.ts';
import { oneLine } from '../../text/plain.ts';
import { listChanges, readChanges } from '../actions/changes.ts';
import { waitingPatches } from '../actions/rejected.ts';
import { settledHead } from '../actions/switch.ts';
import { openWorkingCopy } from '../actions/working-copy.ts';
import { type Hold, holdCheckout } from '../checkout/hold.ts';
import { fenceCheckout, type Lending, recoverCheckout } from '../checkout/lend.ts';
import { candidatesFor } from './candidates.ts';
import { areLeftovers, noteLeftovers, noteLoan } from './leftovers.ts';
import { listWorkspaces, placeOf, type Workspace } from './records.ts';
import { checkOutRunBranch } from './run-branch.ts';

export interface BorrowRequest extends Pick<Lending, 'store' | 'config' | 'owner' | 'sandbox'> {
  paths: Paths;
  scope: { board: string; project: string };
  /** One workspace's name or path. */
  wanted?: string;
  /** With none, a run that builds on uncommitted or handed-off work stays on that branch, and any other gets a new one. */
  branch?: string;
  /** The name for that new one. */
  newBranch?: string;
  base?: string;
  allowDirty?: boolean;
  /** A session's id. What its last turn left uncommitted does not count as dirt. */
  borrower?: string;
  signal?: AbortSignal;
}

export interface Lent {
  kind: 'lent';
  name: string;
  path: string;
  branch: string;
  /** The commit that the run starts from. */
  start: string;
  mounts: Mount[];
  /** For the transcript. */
  notes: string[];
  /** For the agent. It may be empty. */
  briefing: string;
  /** Call it once the run is dead. It brings the commits back, and returns more notes. */
  giveBack(): Promise<string[]>;
}

export type Borrowed = Lent | { kind: 'busy'; reason: string } | { kind: 'refused'; reason: string };

/** Lends one of a project's registered checkouts to one run. `busy` is worth another try when the owners are rung. */
export async function borrowWorkspace(request: BorrowRequest): Promise<Borrowed> {
  const { store, scope, wanted, branch, signal } = request;
  const all = listWorkspaces(store, scope);
  const named = all.filter(({ name, path }) => wanted === undefined || [name, path].includes(wanted));
  if (named.length === 0) {
    const which = wanted === undefined ? '' : ` "${oneLine(wanted)}"`;
    const others = all.length > 0 ? `It has ${all.map(({ name }) => name).join(', ')}.` : 'Add one: vp workspace add';
    return { kind: 'refused', reason: `${scope.project} has no workspace${which} on this machine. ${others}` };
  }
  if (branch === undefined || all.length === 1) return firstFree(request, named);

  // Two runs that chose at the same moment would start one branch in two checkouts.
  const name = `branch-${digest(scope.board, scope.project, branch)}`;
  const choosing = await acquireLock(join(store.directory, 'locks'), name, { signal });
  try {
    const { candidates, pinned } = await candidatesFor(store, all, branch);
    const where = `${branch} has work that is not pushed in ${candidates.map(({ name }) => name).join(' and ')}`;
    if (!pinned) return await firstFree(request, wanted === undefined ? candidates : named);
    const able = candidates.filter((candidate) => named.includes(candidate));
    if (able.length === 0) return { kind: 'refused', reason: `${where}. Run it there, or hand that work off first.` };
    const result = await firstFree(request, able);
    return result.kind === 'busy' ? { kind: 'busy', reason: `${where}, which is busy` } : result;
  } finally {
    choosing.release();
  }
}

async function firstFree(request: BorrowRequest, workspaces: Workspace[]): Promise<Borrowed> {
  const refusals: string[] = [];
  for (const workspace of workspaces) {
    const hold = await holdCheckout(request.store, workspace.path);
    if (!hold) continue;
    try {
      return await lend(request, workspace, hold);
    } catch (error) {
      hold.release();
      if (!(error instanceof UserError) || error instanceof SandboxError) throw error;
      refusals.push(error.message);
    }
  }
  if (refusals.length === workspaces.length) return { kind: 'refused', reason: [...new Set(refusals)].join('\n\n') };
  if (request.wanted !== undefined) return { kind: 'busy', reason: `the workspace ${workspaces[0]?.name} is busy` };
  const busy = workspaces.length - refusals.length;
  const states = refusals.length === 0 ? 'all busy' : `${busy} busy, ${refusals.length} dirty or unusable`;
  return {
    kind: 'busy',
    reason: `no free workspace in ${request.scope.project} (${workspaces.length} here, ${states})`,
  };
}

async function lend(request: BorrowRequest, workspace: Workspace, hold: Hold): Promise<Lent> {
  const { store, paths, base, allowDirty, borrower, signal } = request;
  const { name, path } = workspace;
  const place = await placeOf(store, workspace);
  if (!isAllowed(paths, path)) throw new UserError(notAllowedMessage(path));
  const notes: string[] = [];
  const onNotice = (text: string): void => void notes.push(text);
  const lending = { ...request, repository: place.repository, onNotice };
  await recoverCheckout(lending);

  const copy = await openWorkingCopy(place);
  const [head, changes] = await Promise.all([settledHead(copy), readChanges(copy)]);
  const dirty = changes.length > 0;
  const isOwn = dirty && areLeftovers(place, borrower, head.branch, changes);
  if (dirty && !isOwn && !allowDirty) {
    throw new UserError(
      `${path} has uncommitted changes:\n${listChanges(changes)}\n\n` +
        'Commit or stash them, or pass --allow-dirty to build on them.',
    );
  }
  const patches = waitingPatches(store, path);
  const continued = base === undefined ? (dirty ? head.branch : patches?.branch) : undefined;
  const branch = request.branch ?? continued ?? request.newBranch ?? `vp/run-${randomBytes(4).toString('hex')}`;
  const start = await checkOutRunBranch(copy, head, { branch, base, dirty, signal, onNotice });
  const { mounts, lower } = await fenceCheckout(lending);
  noteLoan(place, { borrower, branch });
  hold.forRun();

  const why = isOwn ? 'left by its last turn' : '--allow-dirty';
  const briefing = [
    ...(patches ? [patches.briefing] : []),
    ...(dirty ? [`This run builds on uncommitted changes (${why}):\n${listChanges(changes)}`] : []),
  ];
  return {
    ...{ kind: 'lent', name, path, branch, start },
    mounts: [...mounts, ...(patches?.mounts ?? [])],
    notes: [`Working in ${path}, on ${branch} at ${start.slice(0, 10)}.`, ...notes, ...briefing],
    briefing: briefing.join('\n\n'),
    async giveBack() {
      try {
        patches?.told(branch);
        const lines = await lower();
        await noteLeftovers(place, { borrower, branch });
        return lines;
      } finally {
        hold.release();
        await ringAll(store);
      }
    },
  };
}
