import type { Claim } from '../board/board.ts';
import { attempt } from './attempt.ts';
import { branchName } from './branch-name.ts';
import { type Contact, handQuestionOver } from './contact/contact.ts';
import type { Step } from './events.ts';
import { claimTime, newEntry, noFacts, readEntries, writeEntry } from './journal.ts';
import type { Moment } from './lease.ts';
import type { Outcome } from './outcome.ts';
import type { Presence } from './presence.ts';
import { recoverEntry } from './recovery.ts';
import { type Courier, decide, settle } from './settle.ts';
import type { Shift } from './shift.ts';
import { withTimeLimit } from './time-limit.ts';

export interface Crew extends Courier {
  presence: Presence;
}

/** Takes one claim to its end on the board. */
export async function workCard(shift: Shift, crew: Crew, claim: Claim, claimedAt: Moment): Promise<Outcome> {
  const { store, seat, options, emit } = shift;
  const { presence, patience } = crew;
  const { task } = claim;
  const earlier = readEntries(store, seat).find((entry) => entry.task.id === task.id);
  const unfinished = earlier?.claimedAt === claimTime(claim) ? earlier : undefined;
  if (earlier && !unfinished) await recoverEntry(shift, crew, earlier, true);
  const agent = shift.agent.name;
  const branch = (claim.review && claim.card.branchName) || branchName(options.branchTemplate, task);
  const place = { repository: shift.sites.pathFor(claim), branch, agent };
  const entry = unfinished ? { ...unfinished, agent } : newEntry(claim, place);
  writeEntry(store, seat, entry);
  emit({ type: 'claimed', task: task.key, title: task.title, worker: shift.name, resumed: unfinished !== undefined });

  // The first interruption is the reason, whatever follows from it.
  const interruption = new AbortController();
  const interrupt = (outcome: Outcome): void => interruption.abort(outcome);
  const onStop = (): void => interrupt(patience.stop.reason as Outcome);
  patience.stop.addEventListener('abort', onStop);
  if (patience.stop.aborted) onStop();
  presence.hold(task.id, claimedAt, interrupt);

  function onStep(step: Step): void {
    presence.step(step);
    emit({ type: 'step', task: task.key, step });
  }

  const facts = noFacts();
  const { outcome, loan, overdue } = await withTimeLimit(
    interruption.signal,
    options.timeoutMs,
    async (signal, hold) => {
      const contact: Contact = { hold, remark: (text, atOnce) => presence.remark(text, atOnce) };
      return { ...(await attempt(shift, { claim, entry, facts, signal, contact, onStep })), overdue: contact.overdue };
    },
  );
  patience.stop.removeEventListener('abort', onStop);
  const ending = decide(shift, entry, outcome, facts);
  if (outcome.kind === 'done') onStep('handing_over');
  let settled: Outcome | undefined;
  try {
    settled = await settle(shift, crew, { entry, ending, loan });
    return settled;
  } finally {
    if (overdue) await handQuestionOver(shift, entry, overdue, { outcome: settled, patience });
  }
}
