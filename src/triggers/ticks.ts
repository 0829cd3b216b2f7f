import type { Ticks } from './cron.ts';

/** A tick this late still fires, so that a restart or a stall costs none. */
export const GRACE_MS = 5 * 60_000;

/** Missed ticks are counted up to here. */
export const MOST_MISSED = 1000;

export interface Reckoning {
  /** The one tick to fire. */
  fire: number | undefined;
  /** How many came before it, or too long ago. They are never replayed. */
  missed: number;
  next: number | undefined;
}

/** Sorts out the ticks from `due` up to now. */
export function reckon(ticks: Ticks, due: number, now: number): Reckoning {
  let passed = 0;
  let last: number | undefined;
  let next: number | undefined = due;
  while (next !== undefined && next <= now) {
    last = next;
    passed++;
    next = ticks(passed > MOST_MISSED ? Math.max(last, now - GRACE_MS - 1) : last);
  }
  const fire = last !== undefined && now - last <= GRACE_MS ? last : undefined;
  return { fire, missed: Math.min(fire === undefined ? passed : passed - 1, MOST_MISSED), next };
}
