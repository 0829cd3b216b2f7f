import type { UserError } from '../../errors.ts';
import type { TaskFields } from '../board.ts';
import type { Column } from '../records.ts';

export const MOST_CARDS = 10_000;

/** One card as a plan has it. */
export interface PlannedCard {
  /** What other cards of the plan may call it, besides its title. */
  id?: string;
  fields: Omit<TaskFields, 'dependsOn'> & { title: string };
  column?: Column;
  /** Ids, titles or keys on the board as they were written, or the cards themselves. */
  dependsOn: (string | PlannedCard)[];
  /** An error that says where the card is written. */
  error(message: string): UserError;
}

/** The form in which titles and ids are compared. */
export function comparable(text: string): string {
  return text.normalize().replace(/\s+/g, ' ').trim().toLowerCase();
}
