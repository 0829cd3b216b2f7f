import { isBoardError } from '../../board/board.ts';
import type { Review, Verdict } from '../../board/records.ts';
import type { ClaimEnd } from '../end-claim.ts';
import type { Disposition } from '../events.ts';
import { type Outcome, verdictOf } from '../outcome.ts';
import type { Shift } from '../shift.ts';

const LOST = { disposition: 'lost', counted: false } as const;
const DISPOSITIONS: Record<Verdict, Disposition> = {
  approve: 'approved',
  rework: 'rejected',
  needs_input: 'blocked',
  failed: 'unjudged',
  released: 'unjudged',
};

/** Ends a review as the outcome says. After a lost reply the board refuses the repeat, and its record shows the first. */
export async function endReview(
  shift: Shift,
  task: string,
  held: Pick<Review, 'id' | 'headSha'>,
  outcome: Outcome,
): Promise<ClaimEnd> {
  const { board, name: assignee } = shift;
  const verdict = verdictOf(outcome);
  if (!verdict && outcome.kind !== 'cancelled') return { outcome, left: LOST };
  const state =
    (verdict &&
      (await board
        .submitReview(task, { assignee, verdict, headSha: held.headSha, note: outcome.reason })
        .catch((error: unknown) => {
          if (!isBoardError(error, 'conflict', 'invalid')) throw error;
        }))) ||
    (await board.reviews(task));
  const review = state.items.find(({ id }) => id === held.id);
  if (review?.verdict) {
    const outOfRounds =
      review.verdict === 'rework' && state.column === 'review' && state.reviewRounds >= state.maxReviewRounds;
    return { outcome, left: { disposition: outOfRounds ? 'blocked' : DISPOSITIONS[review.verdict], counted: false } };
  }
  if (review?.open && verdict && verdict !== 'released') {
    // The card was blocked or denied meanwhile.
    return endReview(shift, task, held, {
      kind: 'run-cancelled',
      reason: `The board refused the verdict "${verdict}".`,
    });
  }
  if (review?.open || /expired/i.test(review?.endedReason ?? '')) {
    return { outcome: { kind: 'lease-out', reason: 'The review expired.' }, left: LOST };
  }
  return {
    outcome: { kind: 'cancelled', reason: `The review has ended: ${review?.endedReason ?? outcome.reason}` },
    left: LOST,
  };
}
