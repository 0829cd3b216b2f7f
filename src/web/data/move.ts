import { COLUMN_NAMES, type Column } from '../../board/records.ts';
import { type BoardCard, writeCard } from './api.ts';
import { isHandedOver } from './cards.ts';

/** Asks first where a move does more, or less, than it seems to. Tells whether the card was moved. */
export async function moveCard(card: BoardCard, column: Column): Promise<boolean> {
  const warning = warningOf(card, column);
  if (warning && !confirm(`${warning} Move it to ${COLUMN_NAMES[column]}?`)) return false;
  await writeCard(card, 'PATCH', '', { column });
  return true;
}

function warningOf(card: BoardCard, column: Column): string | undefined {
  if (card.claimedAt) return `${card.assignee} is working on ${card.key}, and a move ends that run.`;
  if (card.question) return `${card.key} has a question, which a move leaves unanswered.`;
  if (column === 'done' && isHandedOver(card) && card.branchName) {
    return `A move does not merge ${card.branchName}. To merge it, open ${card.key} and accept it.`;
  }
  return undefined;
}
