// Requests to accept a card's work. The board has no repository, so a worker takes each one and reports back.
import type { Store } from '../../store/store.ts';
import { type AcceptResult, BoardError } from '../board.ts';
import type { Card } from '../records.ts';
import { withNote } from '../rules.ts';
import { record } from './history.ts';
import { timestamp, update } from './rows.ts';
import { type CardRow, changeCard, selectCards } from './tasks.ts';

const LEASE_SECONDS = 900;
const UNHELD = { acceptError: null, acceptHolder: null, acceptExpiresAt: null };
const WITH_STATUS = 't.id IN (SELECT id FROM tasks WHERE acceptStatus = ?)';

/** Asking twice is harmless, and asking after a failure tries again. */
export function requestAccept(store: Store, card: CardRow, actor: string): void {
  if ((card.column !== 'review' && card.column !== 'pr_ready') || !card.branchName || !card.headSha) {
    throw new BoardError('conflict', `Task ${card.key} has no commit in review, so there is nothing to accept.`);
  }
  if (card.accept && card.accept.status !== 'failed') return;
  record(store, card, { kind: 'accept_requested', actor, message: `Accept requested by ${actor}` });
  changeCard(store, card, { ...UNHELD, acceptStatus: 'pending' });
}

/** Those that no worker has taken, and those that this name has, oldest first. */
export function openAccepts(store: Store, projectId: string, name: string): CardRow[] {
  const pending = selectCards(store, `${WITH_STATUS} AND +p.id = ? ORDER BY t.cardUpdatedAt`, 'pending', projectId);
  return [...heldAccepts(store, projectId, name), ...pending];
}

export function takeAccept(store: Store, card: CardRow, name: string): CardRow {
  if (card.accept?.status !== 'pending' && !holds(store, card, name)) {
    throw new BoardError('conflict', `Task ${card.key} has no request to accept that is waiting for a worker.`);
  }
  return changeCard(store, card, {
    acceptStatus: 'running',
    acceptHolder: name,
    acceptExpiresAt: timestamp(LEASE_SECONDS),
  });
}

/** One that succeeds needs no ending: the card's move to Done drops it. */
export function endAccept(store: Store, card: CardRow, { assignee, outcome, error }: AcceptResult): void {
  if (!holds(store, card, assignee))
    throw new BoardError('conflict', `Task ${card.key} is not being accepted by ${assignee}`);
  if (outcome === 'failed') {
    record(store, card, { kind: 'accept_failed', actor: assignee, message: withNote('Accept failed', error) });
    changeCard(store, card, { ...UNHELD, acceptStatus: 'failed', acceptError: error });
  } else requeueAccepts(store, [card]);
}

export function heldAccepts(store: Store, projectId: string, name: string): CardRow[] {
  return selectCards(store, `${WITH_STATUS} AND +p.id = ? AND t.acceptHolder = ?`, 'running', projectId, name);
}

export function expiredAccepts(store: Store): CardRow[] {
  return selectCards(store, `${WITH_STATUS} AND t.acceptExpiresAt <= ?`, 'running', timestamp());
}

export function requeueAccepts(store: Store, cards: Card[]): void {
  for (const { ideaId } of cards) update(store, 'tasks', ideaId, { ...UNHELD, acceptStatus: 'pending' });
}

function holds(store: Store, card: CardRow, name: string): boolean {
  return heldAccepts(store, card.projectId, name).some(({ ideaId }) => ideaId === card.ideaId);
}
