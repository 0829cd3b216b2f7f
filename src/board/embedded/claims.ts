import type { Store } from '../../store/store.ts';
import type { Claim, ClaimReply, ClaimRequest } from '../board.ts';
import type { Card, Review } from '../records.ts';
import { openReviewOf, reviewerSkipReason } from '../review-rules.ts';
import { inAnotherProject, notClaimable, nothingToClaim, pausedReply, skipReason } from '../rules.ts';
import { heldAccepts } from './accepts.ts';
import { heldCard, isHeldBy } from './endings.ts';
import { record } from './history.ts';
import { firstOffer } from './offers.ts';
import { readAutomation, readProject } from './projects.ts';
import { heldReviews, readReviewState, requireReview, startReview } from './reviews.ts';
import { requireRange, requireText, timestamp, update } from './rows.ts';
import { type CardRow, changeCard, readCard, readTask } from './tasks.ts';

const LEASE_SECONDS = 900;

export function claim(store: Store, request: ClaimRequest): ClaimReply {
  const claimExpiresAt = leaseEnd(request.leaseSeconds);
  const reply = choose(store, request);
  if (!reply.claimed) return reply;
  const { card, review } = reply;
  const assignee = request.assignee.trim();
  if (review) {
    update(store, 'reviews', review.id, { leaseExpiresAt: claimExpiresAt });
    return { ...reply, review: { ...review, leaseExpiresAt: claimExpiresAt } };
  }
  if (request.mode === 'review') return { ...reply, review: startReview(store, card, assignee, claimExpiresAt) };
  if (card.claimedAt) {
    update(store, 'tasks', card.ideaId, { claimExpiresAt });
    return { ...reply, card: { ...card, claimExpiresAt } };
  }
  record(store, card, { kind: 'claimed', actor: assignee, message: `Claimed by ${assignee}` });
  return offer(
    store,
    changeCard(store, card, { column: 'in_progress', assignee, claimedAt: timestamp(), claimExpiresAt }),
  );
}

/** The card that a claim would take or renew. */
export function choose(store: Store, request: ClaimRequest): ClaimReply {
  const assignee = requireText('assignee', request.assignee);
  for (const label of request.labels ?? []) requireText('label', label);
  requireRange('least readiness', request.minReadiness, 1, 10);
  requireRange('number of excluded tasks', request.exclude?.length, 0, 50);
  const project = readProject(store, request.project);
  const named = request.task === undefined ? undefined : readCard(store, request.task);
  if (named && named.projectId !== project.id) throw inAnotherProject(named.key, project);
  const state = named && request.mode === 'review' ? readReviewState(store, named) : undefined;
  const review = state && openReviewOf(state, assignee);
  if (named && review) return { ...offer(store, named), review };
  if (named && !state && isHeldBy(named, assignee)) return offer(store, named);
  const automation = readAutomation(store, project.id);
  if (automation.paused) return pausedReply(project, automation);
  const reason =
    named &&
    (readTask(store, named.ideaId).status === 'denied'
      ? 'it is denied'
      : !named.id
        ? 'it has no card on the board'
        : (skipReason(named, request) ?? (state && reviewerSkipReason(named, state, assignee))));
  if (reason) throw notClaimable(named.key, reason);
  const card = named ?? firstOffer(store, project, request);
  return card ? offer(store, card) : nothingToClaim(request);
}

/** Sets the expiry of every live claim and review under a name. */
export function renewAll(store: Store, projectId: string, name: string, leaseSeconds?: number): void {
  const sql = 'UPDATE tasks SET claimExpiresAt = ? WHERE projectId = ? AND assignee = ? AND claimExpiresAt > ?';
  const leaseExpiresAt = leaseEnd(leaseSeconds);
  store.run(sql, leaseExpiresAt, projectId, name, timestamp());
  for (const { id } of heldReviews(store, projectId, name)) update(store, 'reviews', id, { leaseExpiresAt });
  for (const { ideaId } of heldAccepts(store, projectId, name))
    update(store, 'tasks', ideaId, { acceptExpiresAt: leaseExpiresAt });
}

export function renewClaim(store: Store, card: Card, name: string, leaseSeconds?: number): void {
  update(store, 'tasks', heldCard(store, card.key, name).ideaId, { claimExpiresAt: leaseEnd(leaseSeconds) });
}

export function renewReview(store: Store, card: CardRow, name: string, leaseSeconds?: number): Review {
  const review = requireReview(store, card, name);
  const leaseExpiresAt = leaseEnd(leaseSeconds);
  update(store, 'reviews', review.id, { leaseExpiresAt });
  return { ...review, leaseExpiresAt };
}

function leaseEnd(seconds = LEASE_SECONDS): string {
  requireRange('lease in seconds', seconds, 30, 86_400);
  return timestamp(seconds);
}

function offer(store: Store, card: Card): Claim & { claimed: true } {
  return { claimed: true, task: readTask(store, card.ideaId), card };
}
