import { isBoardError } from '../board/board.ts';
import type { Card } from '../board/records.ts';
import { fateOf } from './claim-fate.ts';
import type { Ending, Entry } from './journal.ts';
import { type Outcome, releaseOf, ruleOf } from './outcome.ts';
import { endReview } from './review/end-review.ts';
import type { Shift } from './shift.ts';

export type ClaimEnd = Required<Pick<Ending, 'outcome' | 'left'>>;

const LOST = { disposition: 'lost', counted: false } as const;
const EXPIRED: Outcome = { kind: 'lease-out', reason: 'The claim expired. The work is kept for the next attempt.' };

/**
 * Ends the claim as the outcome says, and returns what really became of it. Safe to repeat after a lost reply:
 * the board then refuses the write, and its history shows that the first one went through.
 */
export async function endClaim(shift: Shift, entry: Entry, { outcome, facts }: Ending): Promise<ClaimEnd> {
  const { board, name: assignee, options } = shift;
  const { id, key } = entry.task;
  if (entry.review) return endReview(shift, id, entry.review, outcome);
  const { action } = ruleOf(outcome);
  if (action === 'hand-over') return handOver(true);
  if (outcome.kind === 'cancelled') {
    // The board words an expiry as a cancel too, but nobody asked for that work to be dropped.
    const { by } = fateOf(await board.history(id), assignee);
    return { outcome: by === 'expiry' || by === 'nobody' ? EXPIRED : outcome, left: LOST };
  }
  return release(outcome);

  // The key saves a remote board's client a request, but only the id outlasts a renamed project.
  function write(send: (task: string) => Promise<Card>): Promise<Card> {
    return send(key).catch((error: unknown) => (isBoardError(error, 'not-found') ? send(id) : Promise.reject(error)));
  }

  async function handOver(mayReclaim: boolean): Promise<ClaimEnd> {
    const done: ClaimEnd = { outcome, left: { disposition: 'handed-over', counted: false } };
    try {
      const request = { assignee, branchName: entry.branch, headSha: facts.tip, note: outcome.reason };
      await write((task) => board.handOver(task, request));
      return done;
    } catch (error) {
      if (isBoardError(error, 'invalid')) {
        return release({ kind: 'refused', reason: `The board refused the hand-over: ${error.message}` });
      }
      requireConflict(error);
    }
    const fate = fateOf(await board.history(id), assignee);
    if (fate.by === 'us' && fate.kind === 'handed_over') return done;
    if (fate.by === 'others') return { outcome: { kind: 'cancelled', reason: fate.message }, left: LOST };
    // A lease that ran out is no reason to drop finished work. A cancel is.
    const expired = fate.by === 'nobody' || (fate.by === 'expiry' && fate.untouched);
    return expired && mayReclaim && (await reclaim()) ? handOver(false) : { outcome: EXPIRED, left: LOST };
  }

  async function reclaim(): Promise<boolean> {
    const request = { project: shift.project.id, assignee, task: id, leaseSeconds: options.leaseSeconds };
    return (await board.claim(request).catch(requireConflict))?.claimed ?? false;
  }

  async function release(why: Outcome): Promise<ClaimEnd> {
    const kind = releaseOf(why, options.onFail);
    if (!kind) return { outcome: why, left: LOST };
    const left = (blocked: boolean): ClaimEnd => ({
      outcome: why,
      left: { disposition: blocked ? 'blocked' : 'given-back', counted: kind === 'failed' },
    });
    const request = { assignee, outcome: kind, note: why.reason, maxAttempts: options.maxAttempts };
    const card = await write((task) => board.release(task, request)).catch(requireConflict);
    if (card) return left(card.blockedReason !== undefined);
    const fate = fateOf(await board.history(id), assignee);
    if (fate.by === 'us') return left(fate.kind === 'blocked' || fate.kind === 'question');
    return { outcome: fate.by === 'others' ? { kind: 'cancelled', reason: fate.message } : why, left: LOST };
  }
}

function requireConflict(error: unknown): undefined {
  if (!isBoardError(error, 'conflict')) throw error;
  return undefined;
}
