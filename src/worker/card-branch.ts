import type { Claim } from '../board/board.ts';
import { listRefs, readRef } from '../git/refs.ts';
import { type Memory, memory } from '../store/memory.ts';
import { isBranchName } from './branch-name.ts';
import { type Entry, writeEntry } from './journal.ts';
import type { Shift, Site } from './shift.ts';

/**
 * The branch that the card names, if a worker here made it for this card or the name is unused. Otherwise `usual`
 * stands, so that a board cannot aim a run at a branch of the user's.
 */
export async function branchFor(shift: Shift, site: Site, { task, card }: Claim, usual: string): Promise<string> {
  const named = card.branchName || usual;
  const ownerOfNamed = ownerOf(shift, site, named).read();
  if (named !== usual && (ownerOfNamed === task.id || (isBranchName(named) && (await isUnused(site, named)))))
    return named;
  // Issues of two GitHub repositories can have one number. The other card's commits are not this one's work.
  const owner = ownerOf(shift, site, usual).read() ?? task.id;
  const taken = owner !== task.id && /\{issue/i.test(shift.options.branchTemplate) && (await exists(site, usual));
  const branch = taken ? task.key.toLowerCase() : usual;
  if (named !== usual && named !== branch) {
    const text = `${task.key} names the branch ${named}, which was not made for it here, so it is worked on ${branch}`;
    shift.emit({ type: 'notice', text });
  }
  return branch;
}

/** Journals the attempt's branch, and remembers a new one as the card's own. */
export async function chooseBranch(shift: Shift, site: Site, claim: Claim, entry: Entry): Promise<void> {
  const usual = entry.branch;
  entry.branch = await branchFor(shift, site, claim, usual);
  if (entry.branch !== usual) writeEntry(shift.store, shift.seat, entry);
  if (!(await exists(site, entry.branch))) ownerOf(shift, site, entry.branch).write(claim.task.id);
}

async function exists({ worktrees }: Site, branch: string): Promise<boolean> {
  return (await readRef(worktrees.settings.repository, `refs/heads/${branch}`)) !== undefined;
}

function ownerOf({ store, board }: Shift, { worktrees }: Site, branch: string): Memory<string> {
  return memory(store, 'branch', board.id, worktrees.settings.repository.commonDir, branch);
}

/** A remote's branch counts, since a push would reach it, and so does a name that git would confuse with this one. */
async function isUnused({ worktrees }: Site, name: string): Promise<boolean> {
  const refs = await listRefs(worktrees.settings.repository, ['refs/heads', 'refs/remotes', 'refs/tags']);
  const wanted = `${name.toLowerCase()}/`;
  return [...refs.keys()]
    .flatMap((ref) => [
      ref.replace(/^refs\/\w+\//, ''),
      ref.replace(/^refs\/remotes\/[^/]+\//, ''),
      ref.slice('refs/'.length),
    ])
    .map((taken) => `${taken.toLowerCase()}/`)
    .every((taken) => !taken.startsWith(wanted) && !wanted.startsWith(taken));
}
