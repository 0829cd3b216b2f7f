import { type ClaimReply, isBoardError } from '../board/board.ts';
import { acquireProfileLock } from '../runs/profile-lock.ts';
import type { Lock } from '../store/lock.ts';
import type { WorkerEvent } from './events.ts';
import { noteDuty, onDuty } from './fallback.ts';
import { type Moment, now } from './lease.ts';
import { findObstacle } from './obstacles.ts';
import type { Outcome } from './outcome.ts';
import { persist } from './patience.ts';
import { currentPause, type Pause } from './pauses.ts';
import { recover } from './recovery.ts';
import { acceptRequested } from './served/accepts.ts';
import type { Shift } from './shift.ts';
import type { Crew } from './work-card.ts';

/** Why a slot has no card. `spent`: the worker may claim no more. */
export type Lull = { paused: Pause } | { idle: string; byBoard?: boolean } | { spent: true };

/** `relayed`: the card met a usage limit and passes to the fallback agent, as part of the same piece of work. */
export type Turn = { worked: Outcome; relayed: boolean } | Lull;

/** Claims one card and works it, if there is one and nothing stands in the way. */
export async function takeTurn(shift: Shift, crew: Crew): Promise<Turn> {
  const { team, options } = shift;
  if (team.closing || team.places >= options.max) return { spent: true };
  team.places++;
  let counts = false;
  try {
    if (options.mode === 'implement') await acceptRequested(shift, crew);
    const turn = await tryForCard(shift, crew);
    counts = 'worked' in turn && !turn.relayed;
    return turn;
  } finally {
    if (!counts) team.places--;
  }
}

async function tryForCard(shift: Shift, crew: Crew): Promise<Turn> {
  const { options, team, emit } = shift;
  const { patience } = crew;
  patience.stop.throwIfAborted();
  const obstacle = await findObstacle(onDuty(shift), patience.stop);
  if (obstacle) {
    await recover(shift, crew, 'all');
    return { paused: obstacle };
  }
  const lock = await takeProfile(shift, crew);
  try {
    // The last holder may have met a limit.
    const duty = onDuty(shift);
    const paused = currentPause(duty);
    if (paused) return { paused };
    const { reply, askedAt } = await claim(shift, crew);
    if (!reply.claimed) return { idle: reply.reason, byBoard: reply.paused };
    // Loaded with the first card, since most runs from cron find none.
    const { workCard } = await import('./work-card.ts');
    // An outage here is no reason to keep other workers from the login.
    const emitAndYield = (event: WorkerEvent): void => {
      lock?.release();
      emit(event);
    };
    noteDuty(shift, duty);
    team.take(reply.task.id);
    const working = workCard(duty, { ...crew, patience: { ...patience, emit: emitAndYield } }, reply, askedAt);
    const worked = await working.finally(() => team.held.delete(reply.task.id));
    const next = worked.kind === 'usage-limit' && duty === shift ? onDuty(shift) : shift;
    const relayed = next !== shift && !currentPause(next);
    if (relayed) crew.claims.prefer(reply.task.id);
    return { worked, relayed };
  } catch (error) {
    const mayChange = options.task !== undefined && options.pollMs !== undefined && isBoardError(error, 'conflict');
    if (mayChange) return { idle: error.message };
    throw error;
  } finally {
    lock?.release();
  }
}

function claim(shift: Shift, crew: Crew): Promise<{ reply: ClaimReply; askedAt: Moment }> {
  return persist({ ...crew.patience, afterStopMs: 0 }, async () => {
    const askedAt = now();
    const held = await crew.claims.held();
    if (held) return { askedAt, reply: held };
    // An old attempt's release would otherwise end the new claim.
    await recover(shift, crew, 'all');
    return { askedAt: now(), reply: await crew.claims.next() };
  });
}

async function takeProfile(shift: Shift, { presence, patience }: Crew): Promise<Lock | undefined> {
  if (shift.options.parallel) return undefined;
  const { profile } = shift.config;
  return acquireProfileLock(shift.paths, profile, {
    holder: shift.name,
    signal: patience.stop,
    onWait(holder) {
      presence.rest('idle', `Waiting for ${holder} to finish with the profile ${profile}`);
      shift.emit({ type: 'waiting', profile, holder });
    },
  });
}
