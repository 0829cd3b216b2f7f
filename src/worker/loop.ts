import { isBoardError } from '../board/board.ts';
import { expireRunsIfDue } from '../runs/expiry.ts';
import { acquireProfileLock } from '../runs/profile-lock.ts';
import type { Latch } from '../store/latch.ts';
import type { Lock } from '../store/lock.ts';
import type { WorkerEvent } from './events.ts';
import { keepAwake } from './keep-awake.ts';
import { landWaiting } from './landing/queue.ts';
import { now } from './lease.ts';
import { findObstacle } from './obstacles.ts';
import { type Outcome, ruleOf } from './outcome.ts';
import { persist } from './patience.ts';
import { currentPause, type Pause } from './pauses.ts';
import { recover } from './recovery.ts';
import { acceptRequested } from './served/accepts.ts';
import type { Shift } from './shift.ts';
import { type Crew, workCard } from './work-card.ts';

/** Why the loop ended. */
export interface Closing {
  reason: string;
  failed: boolean;
  outcome?: Outcome;
}

type Turn = { worked: Outcome } | { paused: Pause } | { idle: string; byBoard?: boolean };

// A stored pause can be lifted by a login that rings nobody.
const RECHECK_PAUSE_MS = 15_000;

/** Claims and works cards until there are none, the worker is stopped, or it cannot go on. */
export async function loop(shift: Shift, crew: Crew, wake: Latch): Promise<Closing> {
  const { options, emit } = shift;
  const { presence, claims, patience } = crew;
  const { stop } = patience;
  const asking = { ...patience, afterStopMs: 0 };
  let worked = 0;
  let lastSaid = '';
  let allowSleep: (() => void) | undefined;

  try {
    await recover(shift, crew, 'ended');
    await landWaiting(shift, crew);
    while (!stop.aborted) {
      await acceptRequested(shift, crew);
      const turn = await takeTurn();
      if ('worked' in turn) {
        if (turn.worked.kind === 'done') await landWaiting(shift, crew);
        const closing = afterCard(turn.worked);
        if (closing) return closing;
      } else if (options.pollMs === undefined) return closeFor(turn);
      else await wait(turn, options.pollMs).then(() => landWaiting(shift, crew));
    }
  } catch (error) {
    if (error !== stop.reason && (error as Error).name !== 'AbortError') throw error;
  } finally {
    allowSleep?.();
  }
  const outcome = stop.reason as Outcome;
  return { reason: outcome.reason, failed: ruleOf(outcome).fatal ?? false, outcome };

  async function takeTurn(): Promise<Turn> {
    const obstacle = await findObstacle(shift, stop);
    if (obstacle) {
      await recover(shift, crew, 'all');
      return { paused: obstacle };
    }
    const lock = await takeProfile();
    try {
      // The last holder may have met a limit.
      const paused = currentPause(shift);
      if (paused) return { paused };
      let askedAt = now();
      const reply = await persist(asking, async () => {
        askedAt = now();
        const held = await claims.held();
        if (held) return held;
        // An old attempt's release would otherwise end the new claim.
        await recover(shift, crew, 'all');
        askedAt = now();
        return claims.next();
      });
      if (!reply.claimed) return { idle: reply.reason, byBoard: reply.paused };
      lastSaid = '';
      allowSleep ??= keepAwake();
      // An outage here is no reason to keep other workers from the login.
      const emitAndYield = (event: WorkerEvent): void => {
        lock?.release();
        emit(event);
      };
      return {
        worked: await workCard(shift, { ...crew, patience: { ...patience, emit: emitAndYield } }, reply, askedAt),
      };
    } catch (error) {
      const mayChange = options.task !== undefined && options.pollMs !== undefined && isBoardError(error, 'conflict');
      if (mayChange) return { idle: error.message };
      throw error;
    } finally {
      lock?.release();
    }
  }

  async function takeProfile(): Promise<Lock | undefined> {
    if (options.parallel) return undefined;
    const { profile } = shift.config;
    return acquireProfileLock(shift.paths, profile, {
      holder: shift.name,
      signal: stop,
      onWait(holder) {
        presence.rest('idle', `Waiting for ${holder} to finish with the profile ${profile}`);
        emit({ type: 'waiting', profile, holder });
      },
    });
  }

  function afterCard(outcome: Outcome): Closing | undefined {
    const { fatal, pauses } = ruleOf(outcome);
    if (fatal) return { reason: outcome.reason, failed: true, outcome };
    if (pauses) shift.sites.forget();
    expireRunsIfDue(shift.store, shift.config.logs);
    if (++worked < options.max || stop.aborted) return undefined;
    const paused = pauses && currentPause(shift);
    return paused
      ? closeFor({ paused })
      : { reason: worked === 1 ? 'Worked one task' : `Worked ${worked} tasks`, failed: false };
  }

  function closeFor(turn: Exclude<Turn, { worked: Outcome }>): Closing {
    announce(turn);
    if ('paused' in turn) return { reason: 'Paused', failed: turn.paused.fault };
    return { reason: turn.byBoard ? 'Paused' : 'No planned task left to claim', failed: false };
  }

  async function wait(turn: Exclude<Turn, { worked: Outcome }>, pollMs: number): Promise<void> {
    allowSleep?.();
    allowSleep = undefined;
    announce(turn);
    await wake.wait('paused' in turn ? Math.min(turn.paused.until - Date.now(), RECHECK_PAUSE_MS) : pollMs, stop);
  }

  function announce(turn: Exclude<Turn, { worked: Outcome }>): void {
    const reason = 'paused' in turn ? turn.paused.reason : turn.idle;
    const until = 'paused' in turn ? new Date(turn.paused.until).toISOString() : undefined;
    if ('paused' in turn || turn.byBoard) presence.rest('paused', until ? `${reason} (next try at ${until})` : reason);
    else presence.rest('idle');
    if (reason === lastSaid) return;
    lastSaid = reason;
    const known = worked === 0 && !('paused' in turn && turn.paused.fresh);
    emit('paused' in turn || turn.byBoard ? { type: 'paused', reason, until, known } : { type: 'idle', reason });
  }
}
