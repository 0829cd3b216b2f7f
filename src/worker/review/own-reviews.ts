import type { Card } from '../../board/records.ts';
import { barredReviewers } from '../../board/review-rules.ts';
import type { Shift } from '../shift.ts';
import { workerOf } from '../slot-name.ts';

/**
 * The cards whose commit another slot of this worker has judged or is judging. A board counts approvals by name, so
 * it would take this slot's for a second opinion.
 */
export async function reviewedByOtherSlots({
  board,
  project,
  name,
  seat,
  team,
}: Pick<Shift, 'board' | 'project' | 'name' | 'seat' | 'team'>): Promise<string[]> {
  const worker = seat === team.seat ? name : workerOf(name);
  const isOurs = (reviewer: string): boolean => reviewer === worker || workerOf(reviewer) === worker;
  const ids: string[] = [];
  for (const card of (await board.cards(project.id, { column: 'review' })).filter(wantsAnotherOpinion)) {
    const reviewers = barredReviewers(card, await board.reviews(card.ideaId));
    if (!reviewers.includes(name) && reviewers.some(isOurs)) ids.push(card.ideaId);
  }
  return ids;
}

/** One that has all its reviewers counts too, since one of them may leave before the claim. */
function wantsAnotherOpinion({ reviewState: state }: Card): boolean {
  return state !== undefined && state.requiredApprovals > 1 && state.approvals + state.openReviews > 0;
}
