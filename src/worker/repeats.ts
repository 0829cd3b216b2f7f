import { memory } from '../store/memory.ts';
import { digest } from '../text/digest.ts';
import type { Entry } from './journal.ts';
import { type Outcome, ruleOf } from './outcome.ts';
import type { Shift } from './shift.ts';

interface Streak {
  signature: string;
  /** The keys of the cards that have failed this way, in order. */
  cards: string[];
}

const CARDS_TO_PAUSE = 3;

/** A failure that spreads from card to card is the machine's: it costs no more attempts, and the third pauses the worker. */
export function weighRepeats({ store, team, options }: Shift, entry: Entry, outcome: Outcome): Outcome {
  const remembered = memory<Streak>(store, 'streak', team.seat);
  if (ruleOf(outcome).report === 'done' && !ruleOf(outcome).mayRepeat) remembered.forget();
  if (!ruleOf(outcome).mayRepeat) return outcome;

  const signature = digest(options.fingerprint, signatureOf(entry, outcome));
  const streak = remembered.read();
  const before = streak?.signature === signature ? streak.cards : [];
  const cards = [...new Set([...before, entry.task.key])].slice(0, CARDS_TO_PAUSE);
  remembered.write({ signature, cards });
  // Two hopeless cards prove nothing about the machine, and must end up blocked.
  const spread = before.length > 0 && cards.length > before.length;
  if (!spread && cards.length < CARDS_TO_PAUSE) return outcome;
  const reason = `${outcome.reason}\nSeveral tasks have failed this same way, from ${cards[0]} on`;
  return cards.length < CARDS_TO_PAUSE
    ? { kind: 'repeat', reason: `${reason}, so this attempt is not counted.` }
    : { kind: 'epidemic', reason: `${reason}, so the cause may be this machine. Fix it, or change those tasks.` };
}

/** The failure without what differs between any two runs: the card's names, ids, times and counts. */
export function signatureOf(
  { task, branch }: Pick<Entry, 'task' | 'branch'>,
  { kind, reason, evidence }: Outcome,
): string {
  const names = [task.title, branch, task.key].filter((name) => name.length > 3);
  const text = names.reduce((rest, name) => rest.replaceAll(name, ''), evidence ?? reason);
  return `${kind} ${text.replace(/\/tmp\/\S+|\b[0-9a-f]{7,}\b|\d+(\.\d+)?\s*(ms|s)?/g, '').replace(/\s+/g, ' ')}`;
}
