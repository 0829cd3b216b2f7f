// What agents and people say to each other on a card.
import { BoardError } from './board.ts';
import type { Card, HistoryEvent } from './records.ts';

export type Remark = HistoryEvent & { kind: 'question' | 'answer' | 'feedback' };

/** How the reason begins when a question blocks a card. */
export const NEEDS_INPUT = 'Needs input: ';

/** What a board without rework gets in a task's details, above the feedback. */
export const FEEDBACK_HEADING = '## Review feedback';

/** A card's questions, answers and feedback, oldest first, from its history as a board gives it. */
export function conversation(history: HistoryEvent[]): Remark[] {
  return history.filter(isRemark).reverse();
}

export function isRemark(event: HistoryEvent): event is Remark {
  return ['question', 'answer', 'feedback'].includes(event.kind);
}

export function openQuestion({ question, blockedReason }: Partial<Card>): string | undefined {
  return question ?? (blockedReason?.startsWith(NEEDS_INPUT) ? blockedReason.slice(NEEDS_INPUT.length) : undefined);
}

export function requireQuestion(card: Card): string {
  const question = openQuestion(card);
  if (question) return question;
  throw new BoardError('conflict', `Task ${card.key} has no open question. See it with: vp board show ${card.key}`);
}

export function requireHandedOver({ key, column }: Card): void {
  if (column === 'review' || column === 'pr_ready') return;
  const advice = `To change what it asks for: vp board edit ${key}`;
  throw new BoardError('conflict', `Task ${key} is in ${column}, so it has no work in review to send back. ${advice}`);
}
