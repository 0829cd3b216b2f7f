// The records of reviews: their start, their lease and their end.
import { randomUUID } from 'node:crypto';
import type { Store } from '../../store/store.ts';
import { BoardError } from '../board.ts';
import type { Card, Review, ReviewLimits, ReviewState } from '../records.ts';
import { barredReviewers, isCovered, openReviewOf, reviewersWho } from '../review-rules.ts';
import { withNote } from '../rules.ts';
import { record } from './history.ts';
import { readProject } from './projects.ts';
import { insert, requireRange, timestamp, update, type Values, withoutNulls } from './rows.ts';
import { type CardRow, listCards, readCard } from './tasks.ts';

export function readReviewState(store: Store, card: CardRow): ReviewState {
  const { requiredApprovals, maxReviewRounds } = readProject(store, card.projectId) as ReviewLimits;
  const items = selectReviews(store, 'r.taskId = ? ORDER BY r.position DESC', card.ideaId);
  const approvedBy = reviewersWho(card, items, 'approve');
  return {
    taskId: card.ideaId,
    taskKey: card.key,
    column: card.column,
    headSha: card.headSha,
    requiredApprovals,
    approvals: approvedBy.length,
    approvedBy,
    openReviews: items.filter(({ open }) => open).length,
    reviewRounds: card.reviewRounds ?? 0,
    maxReviewRounds,
    items,
  };
}

export function requireReview(store: Store, card: CardRow, name: string): Review {
  const review = openReviewOf(readReviewState(store, card), name);
  if (review) return review;
  throw new BoardError('conflict', `Task ${card.key} is not under review by ${name}`);
}

export function cancelReview(store: Store, card: CardRow, id: string, reason: string | undefined, actor: string): void {
  const [review] = selectReviews(store, 'r.id = ? AND r.taskId = ?', id, card.ideaId);
  if (!review) throw new BoardError('not-found', `Task ${card.key} has no review ${id}.`);
  if (!review.open) throw new BoardError('conflict', `The review of ${card.key} by ${review.reviewer} has ended.`);
  endReviews(store, [review], withNote('cancelled', reason), actor);
}

export function heldReviews(store: Store, projectId: string, name: string): Review[] {
  return selectReviews(store, 'r.reviewer = ? AND r.endedAt IS NULL AND p.id = ?', name, projectId);
}

export function expiredReviews(store: Store): Review[] {
  return selectReviews(store, 'r.leaseExpiresAt <= ? AND r.endedAt IS NULL', timestamp());
}

export function startReview(store: Store, card: Card, reviewer: string, leaseExpiresAt: string): Review {
  const id = randomUUID();
  const times = { leaseExpiresAt, createdAt: timestamp(), updatedAt: timestamp() };
  insert(store, 'reviews', { id, taskId: card.ideaId, reviewer, headSha: card.headSha, ...times });
  record(store, card, { kind: 'review_started', actor: reviewer, message: `Review started by ${reviewer}` });
  recountReviews(store, card.ideaId);
  return selectReviews(store, 'r.id = ?', id)[0] as Review;
}

export function closeReview(store: Store, review: Review, ending: Values): void {
  update(store, 'reviews', review.id, { ...ending, endedAt: timestamp(), updatedAt: timestamp() });
  recountReviews(store, review.ideaId);
}

/** Ends reviews without a verdict. */
export function endReviews(store: Store, reviews: Review[], endedReason: string, actor?: string): void {
  for (const review of reviews) {
    closeReview(store, review, { endedReason });
    const message = `Review by ${review.reviewer} ended: ${endedReason}`;
    record(store, review, { kind: 'review_ended', actor, message });
  }
}

export function openReviews(store: Store, card: Card): Review[] {
  return selectReviews(store, 'r.taskId = ? AND r.endedAt IS NULL ORDER BY r.position', card.ideaId);
}

/** Keeps the card's counts, so that neither a claim nor a listing reads reviews. */
export function recountReviews(store: Store, taskId: string): void {
  const card = readCard(store, taskId);
  const state = readReviewState(store, card);
  const barred = isCovered(state) ? null : JSON.stringify(barredReviewers(card, state));
  update(store, 'tasks', taskId, { approvals: state.approvals, openReviews: state.openReviews, barred });
}

export function setReviewLimits(store: Store, projectId: string, limits: Partial<ReviewLimits>): void {
  const { requiredApprovals, maxReviewRounds } = limits;
  requireRange('number of required approvals', requiredApprovals, 1, 5);
  requireRange('limit on review rounds', maxReviewRounds, 1, 10);
  update(store, 'projects', projectId, { requiredApprovals, maxReviewRounds, updatedAt: timestamp() });
  for (const card of listCards(store, projectId, 'review')) recountReviews(store, card.ideaId);
}

function selectReviews(store: Store, where: string, ...values: string[]): Review[] {
  const sql = `SELECT r.id, r.taskId AS ideaId, p.key || '-' || t.taskNumber AS taskKey, r.reviewer, r.headSha,
      r.leaseExpiresAt, r.verdict, r.feedback, r.endedAt, r.endedReason, r.createdAt, r.updatedAt, t.projectId,
      (SELECT id FROM workers WHERE projectId = p.id AND name = r.reviewer AND startedAt <= r.createdAt) AS workerId
    FROM reviews r CROSS JOIN tasks t ON t.id = r.taskId JOIN projects p ON p.id = t.projectId WHERE ${where}`;
  return store.all<Review>(sql, ...values).map((row) => ({ ...withoutNulls(row), open: !row.endedAt }));
}
