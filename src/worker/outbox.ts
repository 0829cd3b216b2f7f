import { isBoardError } from '../board/board.ts';
import type { Report } from '../board/records.ts';
import { describeUsage } from './budget.ts';
import { type ClaimEnd, endClaim } from './end-claim.ts';
import { type Ending, type Entry, writeEntry } from './journal.ts';
import { ruleOf, verdictOf } from './outcome.ts';
import { type Patience, persist } from './patience.ts';
import type { Shift } from './shift.ts';

const DELETED: ClaimEnd = {
  outcome: { kind: 'cancelled', reason: 'The task was deleted from the board.' },
  left: { disposition: 'lost', counted: false },
};

/** Brings an attempt's ending and then its report to the board, each exactly once, noting every step in the journal. */
export async function deliver(shift: Shift, entry: Entry, ending: Ending, patience: Patience): Promise<ClaimEnd> {
  const { board, store, seat } = shift;
  const note = (change: Partial<Ending>): void =>
    writeEntry(store, seat, { ...entry, ending: Object.assign(ending, change) });
  const orDeleted = (error: unknown): ClaimEnd => {
    if (isBoardError(error, 'not-found')) return DELETED;
    throw error;
  };
  const end = ending.left
    ? { outcome: ending.outcome, left: ending.left }
    : await persist(patience, () => endClaim(shift, entry, ending).catch(orDeleted));

  const report = reportOf(shift, entry, { ...ending, ...end });
  await persist(patience, async () => {
    if (ending.reportSent && (await hasReport())) return;
    note({ ...end, reportSent: true });
    await board.addReport(entry.task.id, report);
  }).catch((error: unknown) => {
    // Trying again could not help, and the claim has ended.
    if (!isBoardError(error, 'invalid', 'not-found', 'conflict')) throw error;
    if (end !== DELETED)
      shift.emit({ type: 'notice', text: `The board took no report for ${entry.task.key}: ${error.message}` });
  });
  return end;

  async function hasReport(): Promise<boolean> {
    const reports = await board.reports(entry.task.id, 100);
    const started = Date.parse(entry.startedAt);
    return reports.some(
      ({ workerName, startedAt = '' }) => workerName === shift.name && Date.parse(startedAt) === started,
    );
  }
}

export function durationSeconds(entry: Entry, { finishedAt }: Ending): number {
  return Math.max(0, Math.round((Date.parse(finishedAt) - Date.parse(entry.startedAt)) / 1000));
}

function reportOf(shift: Shift, entry: Entry, ending: Ending): Report {
  const { outcome, facts, finishedAt } = ending;
  const { summary, notes, shape = [], tip, ...evidence } = facts;
  const { report } = ruleOf(outcome);
  const verdict = ending.left?.disposition === 'lost' ? undefined : verdictOf(outcome);
  const feedback = verdict === 'rework' ? outcome.reason : undefined;
  return {
    ...evidence,
    ...(entry.review && { kind: 'review', verdict, feedback }),
    outcome: report,
    // The notes go first, since a board cuts the end of a long summary.
    summary: [[...notes, ...shape, ...(entry.usage ? [describeUsage(entry.usage)] : [])].join('\n'), summary]
      .filter(Boolean)
      .join('\n\n'),
    failureReason: report === 'done' ? undefined : outcome.reason,
    branchName: tip && entry.branch,
    startedAt: entry.startedAt,
    finishedAt,
    durationSeconds: durationSeconds(entry, ending),
    agent: entry.agent,
    workerName: shift.name,
  };
}
