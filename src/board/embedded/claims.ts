import type { Store } from '../../store/store.ts';
import type { ClaimReply, ClaimRequest } from '../board.ts';
import type { Card } from '../records.ts';
import { inAnotherProject, NOTHING_TO_CLAIM, notClaimable, pausedReply, skipReason } from '../rules.ts';
import { isHeldBy } from './endings.ts';
import { record } from './history.ts';
import { firstOffer } from './offers.ts';
import { readAutomation, readProject } from './projects.ts';
import { requireRange, requireText, timestamp, update } from './rows.ts';
import { changeCard, readCard, readTask } from './tasks.ts';

const LEASE_SECONDS = 900;

export function claim(store: Store, request: ClaimRequest): ClaimReply {
  const claimExpiresAt = leaseEnd(request.leaseSeconds);
  const reply = choose(store, request);
  if (!reply.claimed) return reply;
  const { card } = reply;
  if (card.claimedAt) {
    update(store, 'tasks', card.ideaId, { claimExpiresAt });
    return { ...reply, card: { ...card, claimExpiresAt } };
  }
  const assignee = request.assignee.trim();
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
  if (named && isHeldBy(named, assignee)) return offer(store, named);
  const automation = readAutomation(store, project.id);
  if (automation.paused) return pausedReply(project, automation);
  const reason = named && skipReason(named, request);
  if (reason) throw notClaimable(named.key, reason);
  const card = named ?? firstOffer(store, project, request);
  return card ? offer(store, card) : NOTHING_TO_CLAIM;
}

/** Sets the expiry of every live claim under a name. */
export function renewAll(store: Store, projectId: string, name: string, leaseSeconds?: number): void {
  const sql = 'UPDATE tasks SET claimExpiresAt = ? WHERE projectId = ? AND assignee = ? AND claimExpiresAt > ?';
  store.run(sql, leaseEnd(leaseSeconds), projectId, name, timestamp());
}

function leaseEnd(seconds = LEASE_SECONDS): string {
  requireRange('lease in seconds', seconds, 30, 86_400);
  return timestamp(seconds);
}

function offer(store: Store, card: Card): ClaimReply {
  return { claimed: true, task: readTask(store, card.ideaId), card };
}
