import { setMaxListeners } from 'node:events';
import { NO_USAGE } from '../agents/usage.ts';
import { Latch } from '../store/latch.ts';
import { keepAwake } from './keep-awake.ts';
import type { Outcome } from './outcome.ts';

export const MOST_JOBS = 32;

/** Why a worker ended. */
export interface Closing {
  reason: string;
  failed: boolean;
  outcome?: Outcome;
}

/**
 * What the slots of one process share. Idle slots stand in line, and news wakes only the first. If that one finds
 * something it wakes the next, so a change on the board costs one claim and not one for each slot.
 */
export class Team {
  /** The first slot's seat, under which pauses and repeats are kept for all. */
  readonly seat: string;
  /** The ids of the tasks being worked. One that is cancelled is Planned again before its slot has let go. */
  readonly held = new Set<string>();
  readonly present = new Set<{ beatSoon(): void }>();
  /** Task id to the card's `updatedAt` as we left it. */
  readonly shunned = new Map<string, string | undefined>();
  /** The claims that count towards `--max`, with those being asked for. */
  places = 0;
  worked = 0;
  used = NO_USAGE;
  /** Ends every agent's turn once the worker's budget is spent. Its reason is an Outcome. */
  readonly overspent = new AbortController();
  /** Whether the latest card went to the fallback agent. */
  relieved = false;
  /** Whether one of our own attempts has called for a pause. */
  metPause = false;
  /** The last reason that was given for claiming nothing. */
  lastSaid = '';
  /** Once set, no slot claims again, and all leave when the last card has ended. */
  closing: Closing | undefined;
  /** Why the first slot signed off, once it has. It is said when the last has left. */
  farewell: string | undefined;
  /** Goes up whenever a claim might be answered differently. */
  news = 0;
  readonly #halt = new AbortController();
  readonly #line: Latch[] = [];
  #members = 0;
  #lastInTurn: Promise<unknown> = Promise.resolve();
  #allowSleep: (() => void) | undefined;
  #nextLook: NodeJS.Timeout | undefined;

  constructor(seat: string) {
    this.seat = seat;
    setMaxListeners(0, this.#halt.signal);
  }

  /** Stops every slot. Its reason is an Outcome. */
  get halted(): AbortSignal {
    return this.#halt.signal;
  }

  /** Whether every other slot is waiting in line. */
  get othersRest(): boolean {
    return this.#line.length >= this.#members - 1;
  }

  halt(outcome: Outcome): void {
    this.#halt.abort(outcome);
  }

  /** Counts a slot as a member while `work` lasts. */
  async admit<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#members++;
    try {
      return await work();
    } finally {
      this.#members--;
      this.announce();
      this.#relax();
      if (this.#members === 0) clearTimeout(this.#nextLook);
    }
  }

  /** Runs `work` once what the other slots gave earlier has ended. */
  inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#lastInTurn.then(work, work);
    this.#lastInTurn = result;
    return result;
  }

  take(taskId: string): void {
    this.held.add(taskId);
    this.lastSaid = '';
    this.#allowSleep ??= keepAwake();
    this.announce();
  }

  readonly announce = (): void => {
    this.news++;
    this.wakeNext();
  };

  readonly beat = (): void => {
    for (const slot of this.present) slot.beatSoon();
  };

  readonly wakeNext = (): void => this.#line.shift()?.set();

  /** Waits in line. Somebody looks again within `ms`. */
  async rest(ms: number, stop: AbortSignal): Promise<void> {
    this.#relax();
    const latch = new Latch();
    this.#line.push(latch);
    clearTimeout(this.#nextLook);
    this.#nextLook = setTimeout(this.wakeNext, Math.min(ms, 2 ** 31 - 1));
    await latch.wait(undefined, stop);
    if (this.#line.includes(latch)) this.#line.splice(this.#line.indexOf(latch), 1);
  }

  #relax(): void {
    if (this.held.size > 0) return;
    this.#allowSleep?.();
    this.#allowSleep = undefined;
  }
}
