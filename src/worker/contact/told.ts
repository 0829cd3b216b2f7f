import { oneLine } from '../../text/plain.ts';
import type { Outcome } from '../outcome.ts';
import { questionIn } from '../question.ts';
import type { Told } from './liaison.ts';

/** A report of `done` is the summary, unless the agent went on to ask something. */
export function summaryOf({ ending }: Told, lastWords: string): string {
  return ending?.kind === 'done' && ending.text && !questionIn(lastWords, '') ? ending.text : lastWords;
}

export function blockedBy({ ending }: Told): Outcome | undefined {
  if (ending?.kind !== 'blocked') return undefined;
  return { kind: 'needs-input', reason: ending.text || 'The agent is blocked, and did not say by what.' };
}

/** A turn that came to nothing while nobody was there to approve is not the card's failure. */
export function excuse<Found extends Outcome | undefined>({ unapproved }: Told, outcome: Found): Found | Outcome {
  if (!unapproved || (outcome?.kind !== 'no-commits' && outcome?.kind !== 'agent-failed')) return outcome;
  const what = `Nobody approved this in time, and the agent did not finish without it: ${oneLine(unapproved, 1000)}`;
  return { kind: 'needs-input', reason: `${what}\nAnswer when you are there to approve it, and the agent carries on.` };
}
