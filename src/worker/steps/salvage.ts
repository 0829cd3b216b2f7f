import { removeLeftovers } from '../../sandbox/leftovers.ts';
import { ring } from '../../store/owners.ts';
import { oneLine } from '../../text/plain.ts';
import type { Outcome } from '../outcome.ts';
import { type Bench, noteCommits, save } from './context.ts';

/** Saves the work of a run whose worker died in this worktree. */
export async function salvage(bench: Bench): Promise<Outcome | undefined> {
  const { shift, worktree, entry } = bench;
  const run = worktree.pendingRun;
  if (!run) return void (await noteCommits(bench));
  await removeLeftovers(run.sandbox, async (owner) => !(await ring(shift.store, owner)), shift);
  // What a verify command left half done does not belong on the branch.
  return save(bench, run.purpose === 'agent' ? 'all' : 'aside', oneLine(entry.task.title));
}
