import { messageOf } from '../errors.ts';
import type { Loan } from '../workspaces/worktrees.ts';
import type { Claims } from './claims.ts';
import { closeEntry, type Ending, type Entry, type Facts, writeEntry } from './journal.ts';
import { deliver, durationSeconds } from './outbox.ts';
import { type Outcome, ruleOf } from './outcome.ts';
import type { Patience } from './patience.ts';
import { notePause } from './pauses.ts';
import { forgetProgress } from './progress.ts';
import { weighRepeats } from './repeats.ts';
import type { Shift } from './shift.ts';

export interface Courier {
  claims: Claims;
  /** Its `stop` signal carries the Outcome that stopped the worker. */
  patience: Patience;
}

/** Decides an attempt's ending and journals it, with the pause it calls for, in one write. */
export function decide(shift: Shift, entry: Entry, found: Outcome, facts: Facts): Ending {
  return shift.store.transaction(() => {
    const { evidence: _, ...outcome } = weighRepeats(shift, entry, found);
    const ending = { outcome, facts, finishedAt: new Date().toISOString() };
    notePause(shift, outcome);
    writeEntry(shift.store, shift.seat, { ...entry, ending });
    return ending;
  });
}

/** Delivers a decided ending and tidies up after it. If the board stays away, it rejects and the entry waits. */
export async function settle(
  shift: Shift,
  { claims, patience }: Courier,
  { entry, ending, loan }: { entry: Entry; ending: Ending; loan: Loan | undefined },
): Promise<Outcome> {
  const { id, key: task } = entry.task;
  // Nothing that goes wrong here may undo a hand-over.
  const closeLoan = async (remove: boolean): Promise<void> =>
    loan?.close(remove).catch((error: unknown) => {
      shift.emit({ type: 'notice', text: `Could not tidy ${loan.worktree.path}: ${messageOf(error)}` });
    });
  const { outcome, left } = await deliver(shift, entry, ending, patience).catch(async (error: unknown) => {
    await closeLoan(false);
    throw error;
  });
  const rule = ruleOf(outcome);
  // Only under the loan: without it, the progress may be that of another worker's attempt at this card.
  if (loan && !rule.resumes) await forgetProgress(shift, id).catch(() => {});
  await closeLoan(left.disposition === 'handed-over' && !shift.options.keepWorktree);
  await claims.noteEnding(id, rule);
  closeEntry(shift.store, entry);
  shift.emit({
    type: 'ended',
    task,
    outcome: outcome.kind,
    ...left,
    reason: outcome.reason,
    branch: entry.branch,
    commits: ending.facts.commits.length,
    durationSeconds: durationSeconds(entry, ending),
    title: entry.task.title,
    agent: entry.agent,
    usage: entry.usage,
  });
  return outcome;
}
