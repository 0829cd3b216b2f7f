import type { ClaimReply, ClaimRequest } from '../board.ts';
import type { Automation, Card, Project, ReviewState, Task } from '../records.ts';
import { openReviewOf, reviewerSkipReason } from '../review-rules.ts';
import {
  fold,
  inAnotherProject,
  MAX_ATTEMPTS,
  notClaimable,
  nothingToClaim,
  pausedReply,
  pickProject,
  skipReason,
} from '../rules.ts';
import type { Http } from './http.ts';
import { item, items, listCards, readReviewState } from './reads.ts';
import { api } from './routes.ts';

/** The steps of a claim, followed over read-only routes. */
export async function peek(http: Http, request: ClaimRequest): Promise<ClaimReply> {
  const project = pickProject(await items<Project>(http, api`/projects`), request.project);
  const [automation, listed, named] = await Promise.all([
    http.call<Automation>('GET', api`/projects/${project.id}/automation`, 'paused'),
    listCards(http, project.id),
    request.task === undefined ? undefined : item<Task>(http, api`/ideas/${request.task}`),
  ]);
  const cards = listed.map(afterSweep);
  const name = request.assignee.trim();
  const reviewing = request.mode === 'review';

  if (named) {
    if (named.projectId !== project.id) throw inAnotherProject(named.key, project);
    const card = cards.find(({ ideaId }) => ideaId === named.id);
    const state = card && reviewing ? await liveReviews(http, card) : undefined;
    const review = state && openReviewOf(state, name);
    if (card && review) return { claimed: true, task: named, card, review };
    if (!reviewing && card?.claimedAt && card.assignee === name) return { claimed: true, task: named, card };
    if (automation.paused) return pausedReply(project, automation);
    if (!card) throw notClaimable(named.key, 'it has no card on the board');
    const reason =
      named.status === 'denied'
        ? 'it is denied'
        : (skipReason(card, request) ?? (state && reviewerSkipReason(card, state, name)));
    if (reason) throw notClaimable(named.key, reason);
    return { claimed: true, task: named, card };
  }

  if (automation.paused) return pausedReply(project, automation);
  const excluded = new Set(request.exclude?.map(fold));
  for (const card of cards) {
    const names = [card.ideaId, card.key, card.key.replace(/.*-/, '')];
    if (skipReason(card, request) || names.some((reference) => excluded.has(fold(reference)))) continue;
    if (reviewing && reviewerSkipReason(card, await liveReviews(http, card), name)) continue;
    const task = await item<Task>(http, api`/ideas/${card.ideaId}`);
    if (task.status !== 'denied') return { claimed: true, task, card };
  }
  return nothingToClaim(request);
}

/** A claim first sweeps the expired ones. The board does not tell its limit on attempts, so the default is assumed. */
function afterSweep(card: Card): Card {
  if (!card.claimExpiresAt || Date.parse(card.claimExpiresAt) > Date.now()) return card;
  const { assignee, claimedAt, claimExpiresAt, ...rest } = card;
  const attempts = card.attempts + 1;
  return {
    ...rest,
    column: 'planned',
    attempts,
    ...(attempts >= MAX_ATTEMPTS && { blockedReason: 'its claim expired' }),
  };
}

async function liveReviews(http: Http, card: Card): Promise<ReviewState> {
  const state = await readReviewState(http, card.ideaId);
  const items = state.items.filter(({ open, leaseExpiresAt }) => !open || Date.parse(leaseExpiresAt) > Date.now());
  return { ...state, items, openReviews: items.filter(({ open }) => open).length };
}
