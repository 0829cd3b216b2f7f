import { isBoardError } from '../../board/board.ts';
import type { Desk } from '../../runs/requests/desk.ts';
import type { Entry } from '../journal.ts';
import type { Outcome } from '../outcome.ts';
import { type Patience, persist } from '../patience.ts';
import type { Shift } from '../shift.ts';

/** An attempt's line to the people who watch it, which lasts over all its turns. */
export interface Contact {
  /** Stops the attempt's clock until the returned function is called. */
  hold(): () => void;
  /** What the heartbeat says of the card. `atOnce`: without waiting for the next one. */
  remark(text: string | undefined, atOnce: boolean): void;
  /** The desk whose question nobody answered in time. */
  overdue?: Desk;
}

/** Once the claim has ended, the card has the question. An answer that came while it was being parked goes on it too. */
export async function handQuestionOver(
  { board, emit }: Shift,
  { task }: Entry,
  desk: Desk,
  { outcome, patience }: { outcome: Outcome | undefined; patience: Patience },
): Promise<void> {
  const isParked = outcome?.kind === 'needs-input';
  const answer = await desk.release(isParked ? 'parked' : 'withdrawn');
  if (answer === undefined || !isParked) return;
  await persist(patience, () => board.answer(task.id, answer)).catch((error: unknown) => {
    if (!isBoardError(error, 'conflict', 'not-found')) throw error;
  });
  emit({ type: 'notice', text: `The answer for ${task.key} came as it was being parked, so it is unblocked again` });
}
