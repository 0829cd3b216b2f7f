import type { Claim } from '../board/board.ts';
import { listRefs, readRef } from '../git/refs.ts';
import { type Memory, memory } from '../store/memory.ts';
import { isBranchName } from './branch-name.ts';
import { type Entry, writeEntry } from './journal.ts';
import type { Shift, Site } from './shift.ts';

/**
 * Continues on the branch that the card names, if a worker here made it for this card or the name is unused.
 * Otherwise the template's stands, so that a board cannot aim a run at a branch of the user's.
 */
export async function chooseBranch(shift: Shift, site: Site, { card }: Claim, entry: Entry): Promise<void> {
  const { store, board, seat, emit } = shift;
  const { repository } = site.worktrees.settings;
  const madeFor = (branch: string): Memory<string> => memory(store, 'branch', repository.commonDir, branch);
  const ours = `${board.id} ${entry.task.id}`;
  const named = card.branchName;
  if (named && named !== entry.branch) {
    if (madeFor(named).read() === ours || (isBranchName(named) && (await isUnused(site, named)))) {
      entry.branch = named;
      writeEntry(store, seat, entry);
    } else {
      const text = `${entry.task.key} names the branch ${named}, which was not made for it, so it is worked on ${entry.branch}`;
      emit({ type: 'notice', text });
    }
  }
  const exists = async (): Promise<boolean> => (await readRef(repository, `refs/heads/${entry.branch}`)) !== undefined;
  // Issues of two GitHub repositories can have one number. The other card's commits are not this one's work.
  const owner = madeFor(entry.branch).read() ?? ours;
  if (
    owner !== ours &&
    owner.startsWith(`${board.id} `) &&
    /\{issue/i.test(shift.options.branchTemplate) &&
    (await exists())
  ) {
    entry.branch = entry.task.key.toLowerCase();
    writeEntry(store, seat, entry);
  }
  if (!(await exists())) madeFor(entry.branch).write(ours);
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
