import type { HistoryEvent } from '../board/records.ts';

/** How a worker's latest claim on a card ended. */
export type Fate =
  /** History shows no ending yet: the claim is live, or has expired and awaits the board's sweep. */
  | { by: 'nobody' }
  | { by: 'us'; kind: string }
  /** `untouched`: nothing has happened to the card since. */
  | { by: 'expiry'; untouched: boolean }
  | { by: 'others'; message: string };

const OUR_ENDINGS = ['handed_over', 'failed', 'blocked', 'question', 'released'];
const ENDINGS = [...OUR_ENDINGS, 'expired', 'claim_ended', 'cancelled', 'claimed'];

/** `history` is newest first. */
export function fateOf(history: HistoryEvent[], name: string): Fate {
  const claimed = history.findIndex(({ kind, actor }) => kind === 'claimed' && actor === name);
  if (claimed < 0) return { by: 'others', message: `The board has no claim by ${name}` };
  const index = history.slice(0, claimed).findLastIndex(({ kind }) => ENDINGS.includes(kind));
  const ending = history[index];
  if (!ending) return { by: 'nobody' };
  // An expiry that uses up the card's attempts is recorded as `blocked`, by no one.
  if (ending.kind === 'expired' || (ending.kind === 'blocked' && !ending.actor)) {
    return { by: 'expiry', untouched: index === 0 };
  }
  if (ending.actor === name && OUR_ENDINGS.includes(ending.kind)) return { by: 'us', kind: ending.kind };
  return { by: 'others', message: ending.message };
}
