// What a person does to a card, as against its task.
import { randomUUID } from 'node:crypto';
import type { Store } from '../../store/store.ts';
import type { Column } from '../records.ts';
import { recountDependents } from './dependencies.ts';
import { UNCLAIMED } from './endings.ts';
import { PERSON, record } from './history.ts';
import { UNBLOCKED } from './remarks.ts';
import { endReviews, openReviews, recountReviews } from './reviews.ts';
import { timestamp, type Values } from './rows.ts';
import { type CardRow, changeCard, requireOnBoard } from './tasks.ts';

/** An empty string clears a field. */
export interface CardChanges {
  column?: Column;
  branchName?: string;
  details?: string;
  repositoryLocalPath?: string;
  repositoryRemoteUrl?: string;
  assignee?: string;
}

export const AS_THE_TASK = { cardDetails: null, cardRepositoryLocalPath: null, cardRepositoryRemoteUrl: null };

export function newCard(column: Column): Values {
  return { cardId: randomUUID(), column, cardCreatedAt: timestamp() };
}

export function editCard(store: Store, card: CardRow, fields: CardChanges, actor: string): void {
  const moved = fields.column ? moveCard(store, card, fields.column, actor) : card;
  changeCard(store, moved, {
    branchName: fields.branchName === '' ? null : fields.branchName,
    cardDetails: fields.details,
    cardRepositoryLocalPath: fields.repositoryLocalPath,
    cardRepositoryRemoteUrl: fields.repositoryRemoteUrl,
    ...reassign(store, moved, fields.assignee, actor),
  });
}

export function moveCard(store: Store, card: CardRow, column: Column, actor = PERSON): CardRow {
  requireOnBoard(card);
  const unclaimed = column !== card.column && endClaim(store, card, `Moved to ${column}`, actor);
  if (column !== card.column) endReviews(store, openReviews(store, card), `the task was moved to ${column}`, actor);
  if (column === 'review') recountReviews(store, card.ideaId);
  if (card.blockedReason) record(store, card, { kind: 'unblocked', actor, message: `Moved to ${column}` });
  const attempts = column === 'planned' ? 0 : undefined;
  const moved = changeCard(store, card, { ...unclaimed, column, attempts, ...UNBLOCKED });
  if ((column === 'done') !== (card.column === 'done')) recountDependents(store, card);
  return moved;
}

export function removeCard(store: Store, card: CardRow, actor: string): void {
  if (!card.id) return;
  endReviews(store, openReviews(store, card), 'the task was taken off the board', actor);
  changeCard(store, card, {
    ...endClaim(store, card, 'Taken off the board', actor),
    ...UNBLOCKED,
    cardId: null,
    column: null,
    attempts: 0,
    reviewRounds: 0,
    branchName: null,
    headSha: null,
    handedOverAt: null,
  });
  recountDependents(store, card);
}

/** The values that give a card to someone else, or with an empty string to no one. */
export function reassign(store: Store, card: CardRow, assignee: string | undefined, actor: string): Values {
  if (assignee === undefined || assignee === (card.assignee ?? '')) return {};
  return {
    ...endClaim(store, card, assignee ? `Assigned to ${assignee}` : 'Unassigned', actor),
    assignee: assignee || null,
  };
}

function endClaim(store: Store, card: CardRow, cause: string, actor: string): Values {
  if (!card.claimedAt) return {};
  record(store, card, { kind: 'claim_ended', actor, message: `${cause}, which ended the claim of ${card.assignee}` });
  return UNCLAIMED;
}
