import { join } from 'node:path';
import { isBoardError } from '../board/board.ts';
import { UserError } from '../errors.ts';
import { Latch } from '../store/latch.ts';
import { sweepLocks, tryLock } from '../store/lock.ts';
import { count } from '../text/plain.ts';
import { Claims } from './claims.ts';
import { enlist } from './enlist.ts';
import { readEntries } from './journal.ts';
import { type Closing, loop } from './loop.ts';
import type { Outcome } from './outcome.ts';
import { type Patience, persist } from './patience.ts';
import { Presence } from './presence.ts';
import { recover } from './recovery.ts';
import { followChanges } from './served/changes.ts';
import type { Shift } from './shift.ts';

const AFTER_STOP_MS = 10_000;

/**
 * One worker's time on a board, from registration to sign-off. `interrupt` stops it as Ctrl+C does, and its reason
 * is a sentence. Undefined means that a worker of this name is running here already.
 */
export async function work(shift: Shift, interrupt: AbortSignal, connecting: Patience): Promise<Closing | undefined> {
  const locks = join(shift.paths.state, 'locks');
  await sweepLocks(locks);
  const seat = await tryLock(locks, `seat-${shift.seat}`);
  if (!seat) return undefined;
  try {
    const registered = await persist(connecting, () => enlist(shift));
    shift.emit({ type: 'connected', name: shift.name, board: shift.board.id, project: shift.project.key });
    return await serve(shift, registered, interrupt);
  } finally {
    seat.release();
  }
}

async function serve(
  shift: Shift,
  registered: { id: string; heartbeatSeconds: number },
  interrupt: AbortSignal,
): Promise<Closing> {
  const { options, emit } = shift;
  const stopping = new AbortController();
  const stop = (outcome: Outcome): void => stopping.abort(outcome);
  const onInterrupt = (): void => stop({ kind: 'stopped', reason: String(interrupt.reason) });
  interrupt.addEventListener('abort', onInterrupt);
  if (interrupt.aborted) onInterrupt();

  const wake = new Latch();
  const stopListening = shift.owner.onRing(wake.set);
  const presence = new Presence(shift, registered, { onDismissed: stop, onPauseChange: wake.set });
  const stopFollowing = followChanges(shift, { wake: wake.set, beat: () => presence.beatSoon() });
  // Past the lease nothing is gained by waiting: the journal keeps the ending for the next run.
  const ms = options.pollMs === undefined ? options.leaseSeconds * 1000 : Number.POSITIVE_INFINITY;
  const patience = { ms, stop: stopping.signal, afterStopMs: AFTER_STOP_MS, emit };
  const crew = { presence, claims: new Claims(shift), patience };
  let closing: Closing | undefined;
  try {
    closing = await loop(shift, crew, wake);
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
    stopListening();
    stopFollowing();
    await signOff(shift, registered.id, closing, patience);
  }
}

// Signing off releases every claim under the name, so it waits for an empty outbox and a dead agent.
async function signOff(shift: Shift, id: string, closing: Closing | undefined, patience: Patience): Promise<void> {
  const kind = closing?.outcome?.kind;
  if (kind === 'unstoppable' || kind === 'disowned' || readEntries(shift.store, shift.seat).length > 0) return;
  try {
    await persist({ ...patience, ms: closing ? AFTER_STOP_MS : 0 }, () => shift.board.signOff(id));
    if (closing) shift.emit({ type: 'signed-off', reason: closing.reason });
  } catch (error) {
    // It holds no claim, and the board will show it as offline.
    if (closing) shift.emit({ type: 'notice', text: `Could not sign off: ${(error as Error).message}` });
  }
}
