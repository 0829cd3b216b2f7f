// Questions, answers and feedback.
import type { Store } from '../../store/store.ts';
import { NEEDS_INPUT, requireHandedOver, requireQuestion } from '../conversation.ts';
import type { Card } from '../records.ts';
import { PERSON, record } from './history.ts';
import { endReviews, openReviews } from './reviews.ts';
import { timestamp, type Values } from './rows.ts';
import { changeCard } from './tasks.ts';

export const UNBLOCKED = { blockedAt: null, blockedReason: null, question: null };

export function ask(store: Store, card: Card, actor: string | undefined, question: string, more?: Values): Card {
  record(store, card, { kind: 'question', actor, message: question });
  return changeCard(store, card, { question, blockedAt: timestamp(), blockedReason: NEEDS_INPUT + question, ...more });
}

export function answer(store: Store, card: Card, message: string, actor = PERSON): Card {
  requireQuestion(card);
  record(store, card, { kind: 'answer', actor, message });
  return changeCard(store, card, { ...UNBLOCKED, attempts: 0 });
}

export function rework(store: Store, card: Card, feedback: string, actor = PERSON): Card {
  requireHandedOver(card);
  return sendBack(store, card, actor, feedback);
}

export function sendBack(store: Store, card: Card, actor: string, feedback: string, more?: Values): Card {
  endReviews(store, openReviews(store, card), 'the task was sent back', actor);
  record(store, card, { kind: 'feedback', actor, message: feedback });
  return changeCard(store, card, { ...UNBLOCKED, column: 'planned', attempts: 0, ...more });
}
