import { memory } from '../store/memory.ts';
import { digest } from '../text/digest.ts';
import type { Entry } from './journal.ts';
import { type Outcome, ruleOf } from './outcome.ts';
import type { Shift } from './shift.ts';

interface Streak {
  signature: string;
  /** The key of the card that failed this way first. */
  first: string;
  /** How many failures have followed since it reached a second card. */
  repeats: number;
}

const REPEATS_TO_PAUSE = 2;

/** A failure that spreads from card to card is the machine's: it costs no more attempts, and the third pauses the worker. */
export function weighRepeats({ store, team, options }: Shift, entry: Entry, outcome: Outcome): Outcome {
  const remembered = memory<Streak>(store, 'streak', team.seat);
  if (ruleOf(outcome).report === 'done' && !ruleOf(outcome).mayRepeat) remembered.forget();
  if (!ruleOf(outcome).mayRepeat) return outcome;

  const signature = digest(options.fingerprint, signatureOf(entry, outcome));
  const streak = remembered.read();
  if (streak?.signature !== signature || (streak.repeats === 0 && streak.first === entry.task.key)) {
    remembered.write({ signature, first: entry.task.key, repeats: 0 });
    return outcome;
  }
  remembered.write({ ...streak, repeats: streak.repeats + 1 });
  const reason = `${outcome.reason}\nSeveral tasks have failed this same way, from ${streak.first} on`;
  return streak.repeats + 1 < REPEATS_TO_PAUSE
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
