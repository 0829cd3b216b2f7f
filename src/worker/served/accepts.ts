import { type AcceptResult, isBoardError } from '../../board/board.ts';
import type { Card } from '../../board/records.ts';
import { messageOf } from '../../errors.ts';
import { scrubber } from '../../text/redact.ts';
import { interruption } from '../landing/landing.ts';
import type { Outcome } from '../outcome.ts';
import { persist } from '../patience.ts';
import type { Shift } from '../shift.ts';
import { withTimeLimit } from '../time-limit.ts';
import type { Crew } from '../work-card.ts';

/** `vp board accept`, as a worker can use it. */
export interface Acceptor {
  /** Whether this machine has the commit that was handed over, and so should answer the request. */
  reaches(card: Card): Promise<boolean>;
  /** Rejects when the card has to stay in review. */
  accept(card: Card, signal: AbortSignal): Promise<void>;
}

/** Carries out the accepts that people have asked for on the board. Those out of reach are left for other workers. */
export async function acceptRequested(shift: Shift, crew: Crew): Promise<void> {
  const { board, project, name, options } = shift;
  const { patience } = crew;
  if (options.task !== undefined) return;
  for (const listed of await persist({ ...patience, afterStopMs: 0 }, () => board.accepts.open(project.id, name))) {
    if (patience.stop.aborted) return;
    if (listed.accept?.status === 'pending' && !(await shift.acceptor.reaches(listed))) continue;
    try {
      const card = await persist(patience, () => board.accepts.take(listed.ideaId, name));
      const result = await carryOut(shift, crew, card);
      if (result) await persist(patience, () => board.accepts.end(card.ideaId, { assignee: name, ...result }));
    } catch (error) {
      // Another worker was first, or the card has been moved or deleted.
      if (!isBoardError(error, 'conflict', 'not-found')) throw error;
    }
  }
}

/** Undefined means that the card has left review, for Done or to go back to its agent. */
async function carryOut(
  shift: Shift,
  { patience, presence }: Crew,
  card: Card,
): Promise<Omit<AcceptResult, 'assignee'> | undefined> {
  presence.rest('idle', `Accepting ${card.key}`);
  return withTimeLimit(patience.stop, shift.options.timeoutMs, async (signal) => {
    try {
      await shift.acceptor.accept(card, signal);
      return undefined;
    } catch (thrown) {
      if (patience.stop.aborted || isBoardError(thrown, 'unavailable')) return { outcome: 'released' };
      const scrub = scrubber([shift.config.board.token ?? '']);
      const error = scrub(messageOf(signal.aborted ? interruption(signal.reason as Outcome) : thrown));
      shift.emit({ type: 'not-landed', task: card.key, reason: error });
      return { outcome: 'failed', error };
    }
  });
}
