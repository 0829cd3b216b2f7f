// The ways in which a claim ends.
import type { Store } from '../../store/store.ts';
import { count } from '../../text/plain.ts';
import { BoardError, type HandOver, type Release } from '../board.ts';
import type { Card, HistoryEvent } from '../records.ts';
import { MAX_ATTEMPTS, withNote } from '../rules.ts';
import { expiredAccepts, heldAccepts, requeueAccepts } from './accepts.ts';
import { PERSON, record } from './history.ts';
import { ask } from './remarks.ts';
import { endReviews, expiredReviews, heldReviews, openReviews, recountReviews } from './reviews.ts';
import { requireRange, requireText, timestamp } from './rows.ts';
import { changeCard, readCard, selectCards } from './tasks.ts';

type Event = Pick<HistoryEvent, 'kind' | 'actor' | 'message'>;

export const UNCLAIMED = { assignee: null, claimedAt: null, claimExpiresAt: null };

export function handOver(store: Store, reference: string, request: Partial<HandOver>): Card {
  if (request.branchName !== undefined) requireText('branch name', request.branchName);
  if (request.headSha !== undefined && !/^[0-9a-f]{4,64}$/i.test(request.headSha)) {
    throw new BoardError('invalid', `"${request.headSha}" is not a commit's id.`);
  }
  const card = heldCard(store, reference, request.assignee);
  const branchName = request.branchName?.trim() ?? card.branchName;
  const message = withNote(`Handed over to review${branchName ? ` on branch ${branchName}` : ''}`, request.note);
  record(store, card, { kind: 'handed_over', actor: card.assignee, message });
  const headSha = request.headSha?.toLowerCase() ?? null;
  changeCard(store, card, {
    ...UNCLAIMED,
    column: 'review',
    attempts: 0,
    branchName,
    headSha,
    handedOverAt: timestamp(),
  });
  recountReviews(store, card.ideaId);
  return readCard(store, card.key);
}

export function release(store: Store, reference: string, { assignee, outcome, note, maxAttempts }: Release): Card {
  requireRange('limit on attempts', maxAttempts, 1, 100);
  if (outcome === 'blocked') requireText('note of a blocked task', note);
  const question = outcome === 'needs_input' && requireText('question', note);
  const card = heldCard(store, reference, assignee);
  const actor = card.assignee;
  if (question) return ask(store, card, actor, question, { ...UNCLAIMED, column: 'planned' });
  if (outcome === 'failed') return fail(store, card, { kind: 'failed', actor, note }, maxAttempts);
  if (outcome === 'released')
    return giveBack(store, card, { kind: outcome, actor, message: withNote('Released', note) });
  return giveBack(store, card, { kind: outcome, actor, message: withNote('Blocked', note) }, card.attempts, note);
}

export function cancel(store: Store, card: Card, reason: string | undefined, actor = PERSON): Card {
  const reviews = openReviews(store, card);
  if (reviews.length > 0) {
    endReviews(store, reviews, withNote('cancelled', reason), actor);
    return readCard(store, card.key);
  }
  if (!card.claimedAt) throw new BoardError('conflict', `Task ${card.key} is not claimed, so it has no run to cancel.`);
  const message = withNote(`Run by ${card.assignee} cancelled`, reason);
  return giveBack(store, card, { kind: 'cancelled', actor, message });
}

export function releaseAll(store: Store, projectId: string, name: string, why: string): void {
  for (const card of selectCards(store, 'p.id = ? AND t.assignee = ? AND t.claimedAt NOT NULL', projectId, name)) {
    giveBack(store, card, { kind: 'released', actor: name, message: withNote('Released', why) });
  }
  endReviews(store, heldReviews(store, projectId, name), why, name);
  requeueAccepts(store, heldAccepts(store, projectId, name));
}

export function needsSweep(store: Store): boolean {
  return expiredCards(store).length + expiredReviews(store).length + expiredAccepts(store).length > 0;
}

function expiredCards(store: Store): Card[] {
  return store
    .all<{ id: string }>('SELECT id FROM tasks WHERE claimExpiresAt <= ?', timestamp())
    .map(({ id }) => readCard(store, id));
}

export function sweep(store: Store): void {
  for (const card of expiredCards(store)) {
    fail(store, card, { kind: 'expired', note: `the claim of ${card.assignee} expired` });
  }
  endReviews(store, expiredReviews(store), 'its lease expired');
  requeueAccepts(store, expiredAccepts(store));
}

export function isHeldBy(card: Card, name: string): boolean {
  return card.assignee === name && (card.claimExpiresAt ?? '') > timestamp();
}

export function heldCard(store: Store, reference: string, assignee: string | undefined): Card {
  const name = requireText('assignee', assignee);
  const card = readCard(store, reference);
  if (isHeldBy(card, name)) return card;
  throw new BoardError('conflict', `Task ${card.key} is not claimed by ${name}`);
}

function fail(store: Store, card: Card, cause: Omit<Event, 'message'> & { note?: string }, limit = MAX_ATTEMPTS): Card {
  const { kind, actor, note } = cause;
  const attempts = card.attempts + 1;
  if (attempts < limit) {
    return giveBack(store, card, { kind, actor, message: withNote(`Attempt ${attempts} failed`, note) }, attempts);
  }
  const reason = withNote(`Failed ${count(attempts, 'attempt')}`, note);
  return giveBack(store, card, { kind: 'blocked', actor, message: reason }, attempts, reason);
}

function giveBack(store: Store, card: Card, event: Event, attempts = card.attempts, blockedReason?: string): Card {
  record(store, card, event);
  const blockedAt = blockedReason && timestamp();
  return changeCard(store, card, { ...UNCLAIMED, column: 'planned', attempts, blockedAt, blockedReason });
}
