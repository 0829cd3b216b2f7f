import { isBoardError } from '../board/board.ts';
import { UserError } from '../errors.ts';
import { count } from '../text/plain.ts';
import { Claims } from './claims.ts';
import { readEntries } from './journal.ts';
import type { Outcome } from './outcome.ts';
import { type Patience, persist } from './patience.ts';
import { Presence } from './presence.ts';
import { recover } from './recovery.ts';
import type { Shift } from './shift.ts';
import type { Closing } from './team.ts';
import type { Crew } from './work-card.ts';

const AFTER_STOP_MS = 10_000;

/** Keeps a registered slot on the board while `act` lasts, then ends what its journal still holds, and signs it off. */
export async function serve(
  shift: Shift,
  registered: { id: string; heartbeatSeconds: number },
  act: (shift: Shift, crew: Crew) => Promise<Closing>,
): Promise<Closing> {
  const { options, team, emit } = shift;
  const stopping = new AbortController();
  const onHalt = (): void => stopping.abort(team.halted.reason);
  team.halted.addEventListener('abort', onHalt);
  if (team.halted.aborted) onHalt();
  // The first slot bears the name that the user gave, so it stands for the whole worker.
  const onDismissed = (outcome: Outcome): void => {
    stopping.abort(outcome);
    if (shift.seat === team.seat) team.halt({ kind: 'stopped', reason: outcome.reason });
  };
  const presence = new Presence(shift, registered, { onDismissed, onPauseChange: team.announce });
  team.present.add(presence);
  // Past the lease nothing is gained by waiting: the journal keeps the ending for the next run.
  const ms = options.pollMs === undefined ? options.leaseSeconds * 1000 : Number.POSITIVE_INFINITY;
  const patience = { ms, stop: stopping.signal, afterStopMs: AFTER_STOP_MS, emit };
  const crew = { presence, claims: new Claims(shift), patience };
  let closing: Closing | undefined;
  try {
    closing = await act(shift, crew);
    // An attempt left by a dead worker that this one never got to.
    if (closing.outcome?.kind !== 'disowned') await recover(shift, crew, 'all');
    return closing;
  } catch (error) {
    const waiting = readEntries(shift.store, shift.seat).filter(({ ending }) => ending).length;
    if (waiting === 0 || !isBoardError(error, 'unavailable', 'unauthorized', 'forbidden')) throw error;
    throw new UserError(
      `${error.message}\n${count(waiting, 'result')} will be delivered by the next worker named ${shift.name}.`,
    );
  } finally {
    presence.close();
    team.present.delete(presence);
    await signOff(shift, registered.id, closing, patience);
  }
}

// Signing off releases every claim under the name, so it waits for an empty outbox and a dead agent.
async function signOff(shift: Shift, id: string, closing: Closing | undefined, patience: Patience): Promise<void> {
  const { name, team, emit } = shift;
  const kind = closing?.outcome?.kind;
  if (kind === 'unstoppable' || kind === 'disowned' || readEntries(shift.store, shift.seat).length > 0) return;
  try {
    await persist({ ...patience, ms: closing ? AFTER_STOP_MS : 0 }, () => shift.board.signOff(id));
    if (!closing) return;
    if (shift.seat === team.seat) team.farewell = closing.reason;
    else if (closing.outcome && !team.halted.aborted) emit({ type: 'notice', text: `${name} left: ${closing.reason}` });
  } catch (error) {
    // It holds no claim, and the board will show it as offline.
    if (closing) emit({ type: 'notice', text: `Could not sign off: ${(error as Error).message}` });
  }
}
