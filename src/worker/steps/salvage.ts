import { removeLeftovers } from '../../sandbox/leftovers.ts';
import { ring } from '../../store/owners.ts';
import { oneLine } from '../../text/plain.ts';
import type { Outcome } from '../outcome.ts';
import { noteCommits, save, type Workbench } from './context.ts';

/** Saves what a kept worktree holds: the work of a run whose worker died, or a person's edits. */
export async function salvage(bench: Workbench): Promise<Outcome | undefined> {
  const { shift, worktree, entry } = bench;
  if (!worktree.holdsWork) return void (await noteCommits(bench));
  const run = worktree.pendingRun;
  if (run) await removeLeftovers(run.sandbox, async (owner) => !(await ring(shift.store, owner)), shift);
  else await worktree.fence('agent');
  // What a verify command left half done does not belong on the branch.
  return save(bench, run?.purpose === 'verify' ? 'aside' : 'all', oneLine(entry.task.title));
}
