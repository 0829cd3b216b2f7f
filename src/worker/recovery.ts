import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../errors.ts';
import { settleOrphans } from '../runs/records.ts';
import type { Loan } from '../workspaces/worktrees.ts';
import { type Entry, noFacts, readEntries } from './journal.ts';
import type { Outcome } from './outcome.ts';
import { type Courier, decide, settle } from './settle.ts';
import type { Shift } from './shift.ts';

const INTERRUPTED: Outcome = {
  kind: 'interrupted',
  reason: 'The worker died during this attempt. The work is kept for the next one.',
};

// A dead worker's last request may still be on its way, and a board cannot tell it from our repeat of it.
const STRAGGLER_MS = 1000;

/** Ends the attempts that a dead worker left in this seat's journal: all, or only those that had reached an ending. */
export async function recover(shift: Shift, courier: Courier, which: 'all' | 'ended'): Promise<void> {
  for (const entry of readEntries(shift.store, shift.seat)) {
    await settleOrphans(shift.store);
    if (entry.ending) await sleep(STRAGGLER_MS);
    if (entry.ending || which === 'all') await recoverEntry(shift, courier, entry);
  }
}

/** `superseded`: the card has been claimed anew under our name, and a release would end that claim instead. */
export async function recoverEntry(shift: Shift, courier: Courier, entry: Entry, superseded = false): Promise<void> {
  const { salvage } = await import('./steps/salvage.ts');
  const facts = noFacts();
  let loan: Loan | undefined;
  let trouble: Outcome | undefined;
  try {
    // A review has no worktree, and that of its card is the author's.
    const site = entry.review ? undefined : await shift.sites.open(entry.repository);
    loan = await site?.worktrees.openIdle(entry.branch, site.sandbox);
    if (site && loan && !entry.ending) trouble = await salvage({ shift, site, worktree: loan.worktree, entry, facts });
  } catch (error) {
    // The work stays behind its fence, and the card's next attempt saves it.
    shift.emit({ type: 'notice', text: `Could not open the worktree of ${entry.task.key}: ${messageOf(error)}` });
  }
  const outcome = superseded ? { ...INTERRUPTED, kind: 'superseded' as const } : (trouble ?? INTERRUPTED);
  await settle(shift, courier, { entry, ending: entry.ending ?? decide(shift, entry, outcome, facts), loan });
}
