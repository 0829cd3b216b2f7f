import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { messageOf, UserError } from '../errors.ts';
import { sweepLocks, tryLock } from '../store/lock.ts';
import { enlist } from './enlist.ts';
import { loop } from './loop.ts';
import { type Patience, persist } from './patience.ts';
import { serve } from './serve.ts';
import { followChanges } from './served/changes.ts';
import type { Shift } from './shift.ts';
import { deadSlots, furtherSlots } from './slots.ts';
import type { Closing } from './team.ts';

/**
 * One worker's time on a board, with all its slots, from registration to sign-off. `interrupt` stops it as Ctrl+C
 * does, and its reason is a sentence. Undefined means that a worker of this name is running here already.
 */
export async function work(shift: Shift, interrupt: AbortSignal, connecting: Patience): Promise<Closing | undefined> {
  const { name, team, options, emit } = shift;
  const onInterrupt = (): void => team.halt({ kind: 'stopped', reason: String(interrupt.reason) });
  setMaxListeners(0, interrupt);
  interrupt.addEventListener('abort', onInterrupt);
  if (interrupt.aborted) onInterrupt();
  await sweepLocks(locksOf(shift));
  return seated(shift, async () => {
    const registered = await persist(connecting, () => enlist(shift));
    emit({
      type: 'connected',
      name,
      board: shift.board.id,
      project: shift.project.key,
      jobs: options.jobs,
      mode: options.mode,
    });
    const stopListening = shift.owner.onRing(team.announce);
    const stopFollowing = followChanges(shift, { wake: team.announce, beat: team.beat });
    const ends = await Promise.allSettled([
      ...deadSlots(shift).map((slot) => member(slot, () => retire(slot, connecting))),
      member(shift, () => serve(shift, registered, loop)),
      ...furtherSlots(shift).map((slot) => member(slot, () => takePart(slot, connecting))),
    ]);
    stopListening();
    stopFollowing();
    if (team.farewell) emit({ type: 'signed-off', reason: team.farewell });
    const closings = ends.flatMap((end) => (end.status === 'fulfilled' ? (end.value ?? []) : []));
    const stuck = closings.find(({ outcome }) => outcome?.kind === 'unstoppable');
    for (const end of ends) if (end.status === 'rejected' && !stuck) throw end.reason;
    return stuck ?? closings.find(({ failed }) => failed) ?? closings[0];
  });
}

/** When one slot fails, the others finish their cards and claim no more. */
function member({ team, name }: Shift, act: () => Promise<Closing | undefined>): Promise<Closing | undefined> {
  return team.admit(async () => {
    try {
      const closing = await act();
      if (closing?.failed) team.closing ??= closing;
      return closing;
    } catch (error) {
      team.closing ??= { reason: `${name} could not go on: ${messageOf(error)}`, failed: true };
      throw error;
    }
  });
}

async function takePart(slot: Shift, connecting: Patience): Promise<Closing> {
  const closing = await seated(slot, async () => serve(slot, await persist(connecting, () => enlist(slot)), loop));
  if (closing) return closing;
  throw new UserError(`A worker named ${slot.name} is running here already. Give this one another --name.`);
}

/** Serving a slot ends whatever its journal holds. */
async function retire(slot: Shift, connecting: Patience): Promise<undefined> {
  const leave = async (): Promise<Closing> => ({ reason: 'Recovered its attempts', failed: false });
  await seated(slot, async () => serve(slot, await persist(connecting, () => enlist(slot)), leave));
}

async function seated<Result>(slot: Shift, use: () => Promise<Result>): Promise<Result | undefined> {
  const seat = await tryLock(locksOf(slot), `seat-${slot.seat}`);
  return seat && use().finally(seat.release);
}

function locksOf({ paths }: Shift): string {
  return join(paths.state, 'locks');
}
