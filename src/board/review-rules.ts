// Who may review a card, as both the embedded board and the remote board's client work it out.
import type { Card, Review, ReviewState, Verdict } from './records.ts';

export function reviewerSkipReason(card: Card, state: ReviewState, name: string): string | undefined {
  if (barredReviewers(card, state).includes(name)) return `${name} has already reviewed this commit`;
  return isCovered(state) ? 'it has all the reviewers that it needs' : undefined;
}

/** Those who are reviewing the card's head, or have judged it. */
export function barredReviewers(card: Card, { items }: ReviewState): string[] {
  const judges = reviewersWho(card, items, 'approve', 'rework', 'failed');
  return [...new Set([...judges, ...items.filter(({ open }) => open).map(({ reviewer }) => reviewer)])].sort();
}

export function isCovered({ approvals, openReviews, requiredApprovals }: ReviewState): boolean {
  return approvals + openReviews >= requiredApprovals;
}

export function openReviewOf({ items }: ReviewState, name: string): Review | undefined {
  return items.find(({ open, reviewer }) => open && reviewer === name);
}

/** The names that gave the card's head one of these verdicts. Without a commit's id, each hand-over is a new head. */
export function reviewersWho(card: Card, reviews: Review[], ...verdicts: Verdict[]): string[] {
  const names = reviews
    .filter(({ headSha, createdAt }) => headSha === card.headSha && (headSha || createdAt >= (card.handedOverAt ?? '')))
    .filter(({ verdict }) => verdict && verdicts.includes(verdict))
    .map(({ reviewer }) => reviewer);
  return [...new Set(names)].sort();
}
