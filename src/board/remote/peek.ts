import type { ClaimReply, ClaimRequest } from '../board.ts';
import type { Automation, Card, Project, Task } from '../records.ts';
import {
  fold,
  inAnotherProject,
  MAX_ATTEMPTS,
  NOTHING_TO_CLAIM,
  notClaimable,
  pausedReply,
  pickProject,
  skipReason,
} from '../rules.ts';
import type { Http } from './http.ts';
import { item, items, listCards } from './reads.ts';
import { api } from './routes.ts';

type WireTask = Task & { status: string };

/** The steps of a claim, followed over read-only routes. */
export async function peek(http: Http, request: ClaimRequest): Promise<ClaimReply> {
  const project = pickProject(await items<Project>(http, api`/projects`), request.project);
  const [automation, listed, named] = await Promise.all([
    http.call<Automation>('GET', api`/projects/${project.id}/automation`, 'paused'),
    listCards(http, project.id),
    request.task === undefined ? undefined : item<WireTask>(http, api`/ideas/${request.task}`),
  ]);
  const cards = listed.map(afterSweep);

  if (named) {
    if (named.projectId !== project.id) throw inAnotherProject(named.key, project);
    const card = cards.find(({ ideaId }) => ideaId === named.id);
    if (card?.claimedAt && card.assignee === request.assignee.trim()) return { claimed: true, task: named, card };
    if (automation.paused) return pausedReply(project, automation);
    if (!card) throw notClaimable(named.key, 'it has no card on the board');
    const reason = named.status === 'denied' ? 'it is denied' : skipReason(card, request);
    if (reason) throw notClaimable(named.key, reason);
    return { claimed: true, task: named, card };
  }

  if (automation.paused) return pausedReply(project, automation);
  const excluded = new Set(request.exclude?.map(fold));
  for (const card of cards) {
    const names = [card.ideaId, card.key, card.key.replace(/.*-/, '')];
    if (skipReason(card, request) || names.some((name) => excluded.has(fold(name)))) continue;
    const task = await item<WireTask>(http, api`/ideas/${card.ideaId}`);
    if (task.status !== 'denied') return { claimed: true, task, card };
  }
  return NOTHING_TO_CLAIM;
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
