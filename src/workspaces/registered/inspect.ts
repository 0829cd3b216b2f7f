import { messageOf } from '../../errors.ts';
import type { Store } from '../../store/store.ts';
import { readChanges } from '../actions/changes.ts';
import { branchOf } from '../actions/switch.ts';
import { openWorkingCopy } from '../actions/working-copy.ts';
import { readHead } from '../checkout/head.ts';
import { holdCheckout } from '../checkout/hold.ts';
import { hasUnsavedRun } from '../fence.ts';
import { placeOf, type Workspace } from './records.ts';

export interface WorkspaceState {
  /** `interrupted`: its last run was cut short, and the next run or action brings that run's commits back. */
  state: 'clean' | 'dirty' | 'busy' | 'interrupted' | 'unreadable';
  /** Absent when HEAD is detached. */
  branch?: string;
  /** How many files have uncommitted changes. */
  changed?: number;
  problem?: string;
}

/** Never rejects, and rings nobody. */
export async function inspectWorkspace(store: Store, workspace: Workspace): Promise<WorkspaceState> {
  const hold = await holdCheckout(store, workspace.path);
  try {
    const place = await placeOf(store, workspace);
    const branch = branchOf((await readHead(place.repository)).ref);
    if (!hold) return { state: 'busy', branch };
    if (hasUnsavedRun(store.directory, workspace.path)) return { state: 'interrupted', branch };
    const copy = await openWorkingCopy(place);
    // A look from the background must not take the index's lock from under the user's own git.
    const changed = (await readChanges({ ...copy, call: { ...copy.call, env: { GIT_OPTIONAL_LOCKS: '0' } } })).length;
    return { state: changed > 0 ? 'dirty' : 'clean', branch, changed };
  } catch (error) {
    return { state: 'unreadable', problem: messageOf(error) };
  } finally {
    hold?.release();
  }
}
