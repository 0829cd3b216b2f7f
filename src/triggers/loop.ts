import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../errors.ts';
import { Latch } from '../store/latch.ts';
import type { Store } from '../store/store.ts';
import { forgetFinished } from './control.ts';
import { Courier, type CourierHost } from './courier.ts';
import { fireDue, followCorrectedClock, nextDue } from './schedules.ts';
import { Sentries, type SentryHost } from './sentries.ts';
import { settleVanished } from './settle.ts';

export interface TriggerHost extends Omit<SentryHost & CourierHost, 'wake'> {
  /** How long finished triggers are kept. */
  keepDays: number;
  /** Runs may have been enqueued, or the last trigger may be gone. */
  dispatch(): void;
}

export interface TriggerLoop {
  /** Makes it read the store again. */
  wake(): void;
  /** The same, after another process has changed something. */
  ring(): void;
  /** Resolves after the signal aborts, once every waiter is dead. */
  done: Promise<void>;
}

// Timers stand still while a machine sleeps, and nothing tells us when its clock is set.
const CLOCK_LOOK_MS = 5000;
// A thousand runs that end together need not cause a thousand passes.
const BETWEEN_PASSES_MS = 20;
const TIDY_EVERY_MS = 60_000;

/** Fires schedules, arms watches and delivers cards. All that it knows is in the store, so it may be killed at any time. */
export function runTriggers(host: TriggerHost): TriggerLoop {
  const { store, signal, dispatch, onTrouble } = host;
  const latch = new Latch();
  const sentries = new Sentries({ ...host, wake: latch.set });
  const courier = new Courier({ ...host, wake: latch.set });
  const troubles = new Map<string, string>();
  let rung = false;
  let tidyAt = 0;

  /** Each returns how long until it has more to do. */
  const duties: Record<string, () => number> = {
    'fire schedules'() {
      followCorrectedClock(store);
      fireDue(store);
      return (nextDue(store) ?? Number.POSITIVE_INFINITY) - Date.now();
    },
    'arm watches': () => sentries.step(),
    'plan cards': () => courier.step(rung),
    'tidy triggers'() {
      if (performance.now() < tidyAt) return CLOCK_LOOK_MS;
      tidyAt = performance.now() + TIDY_EVERY_MS;
      settleVanished(store);
      forgetFinished(store, host.keepDays);
      sentries.removeUnusedFolders();
      return CLOCK_LOOK_MS;
    },
  };

  function attend(name: string, duty: () => number): number {
    try {
      const wait = duty();
      troubles.delete(name);
      return performance.now() + wait;
    } catch (error) {
      const text = `Cannot ${name}: ${messageOf(error)}`;
      if (troubles.get(name) !== text) onTrouble(text);
      troubles.set(name, text);
      return performance.now() + CLOCK_LOOK_MS;
    }
  }

  async function loop(): Promise<void> {
    while (!signal.aborted) {
      const until = Math.min(...Object.entries(duties).map(([name, duty]) => attend(name, duty)));
      rung = false;
      dispatch();
      await sleep(Math.max(Math.min(BETWEEN_PASSES_MS, until - performance.now()), 0));
      await latch.wait(Math.max(until - performance.now(), 0), signal);
    }
    await Promise.all([sentries.close(), courier.close()]);
  }

  return {
    wake: latch.set,
    ring() {
      rung = true;
      latch.set();
    },
    done: Promise.resolve().then(loop),
  };
}

/** Whether a daemon is needed. */
export function hasTriggerWork(store: Store): boolean {
  const sql = `SELECT 1 FROM triggers WHERE state = 'active'
    UNION ALL SELECT 1 FROM firings WHERE status IN ('started', 'planning') AND outbox NOTNULL LIMIT 1`;
  return store.get(sql) !== undefined;
}
