import type { Store } from '../../store/store.ts';
import { count } from '../../text/plain.ts';
import { BoardError, type Judgement } from '../board.ts';
import type { Review, ReviewState } from '../records.ts';
import { withNote } from '../rules.ts';
import { record } from './history.ts';
import { ask, sendBack, UNBLOCKED } from './remarks.ts';
import { closeReview, endReviews, openReviews, readReviewState, requireReview } from './reviews.ts';
import { requireText, timestamp } from './rows.ts';
import { type CardRow, changeCard, readCard, readTask } from './tasks.ts';

export function submitReview(store: Store, reference: string, judgement: Judgement): ReviewState {
  const { verdict, note } = judgement;
  const actor = requireText('assignee', judgement.assignee);
  const needed = verdict === 'rework' || verdict === 'needs_input' ? requireText(`note of ${verdict}`, note) : '';
  const card = readCard(store, reference);
  closeReview(store, heldReview(store, card, actor, judgement), { verdict, feedback: note });
  if (verdict === 'approve') approve(store, card, actor, note);
  else if (verdict === 'rework') requestRework(store, card, actor, needed);
  else if (verdict === 'needs_input') {
    endReviews(store, openReviews(store, card), `${actor} asked a question`, actor);
    ask(store, card, actor, needed);
  } else record(store, card, { kind: 'review_ended', actor, message: withNote(`Review by ${actor} ${verdict}`, note) });
  return readReviewState(store, readCard(store, card.key));
}

/** A person's approval is enough by itself. */
export function approveByHand(store: Store, card: CardRow, actor: string, note: string | undefined): void {
  if (card.column !== 'review') throw new BoardError('conflict', `Task ${card.key} is in ${card.column}, not review.`);
  recordApproval(store, card, actor, note);
  pass(store, card, actor);
}

function recordApproval(store: Store, card: CardRow, actor: string, note: string | undefined): void {
  record(store, card, { kind: 'approved', actor, message: withNote(`Approved by ${actor}`, note) });
}

function heldReview(store: Store, card: CardRow, name: string, { verdict, headSha }: Judgement): Review {
  const review = requireReview(store, card, name);
  if (verdict !== 'failed' && verdict !== 'released' && readTask(store, card.ideaId).status === 'denied') {
    throw new BoardError('conflict', `Task ${card.key} is denied, so its review can only be released.`);
  }
  if (!review.headSha) return review;
  if (verdict === 'approve' || verdict === 'rework') requireText('id of the reviewed commit', headSha);
  if (headSha === undefined || headSha.toLowerCase() === review.headSha) return review;
  throw new BoardError('conflict', `The review of ${card.key} is of commit ${review.headSha}, not ${headSha}`);
}

function approve(store: Store, card: CardRow, actor: string, note: string | undefined): void {
  recordApproval(store, card, actor, note);
  const { approvals, requiredApprovals } = readReviewState(store, card);
  if (approvals >= requiredApprovals) pass(store, card, actor);
}

function pass(store: Store, card: CardRow, actor: string): void {
  endReviews(store, openReviews(store, card), 'the task was approved', actor);
  changeCard(store, card, { ...UNBLOCKED, column: 'pr_ready', reviewRounds: 0 });
}

function requestRework(store: Store, card: CardRow, actor: string, feedback: string): void {
  const state = readReviewState(store, card);
  const reviewRounds = state.reviewRounds + 1;
  record(store, card, { kind: 'rework_requested', actor, message: `Rework requested by ${actor}` });
  const blockedReason = `Sent back in ${count(reviewRounds, 'review round')}: ${feedback}`;
  const stuck = reviewRounds >= state.maxReviewRounds && { column: 'review', blockedAt: timestamp(), blockedReason };
  sendBack(store, card, actor, feedback, { reviewRounds, ...stuck });
}
