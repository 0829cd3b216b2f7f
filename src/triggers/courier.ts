import type { Board } from '../board/board.ts';
import { messageOf } from '../errors.ts';
import type { Store } from '../store/store.ts';
import { deliverCard, noteDelay, rearmIfClosed } from './cards.ts';
import { selectFirings } from './firings.ts';
import { readTrigger, selectTriggers } from './records.ts';
import type { Trigger } from './trigger.ts';

const RETRY_SECONDS = [2, 8, 32, 128, 512];
const TRIES_BEFORE_NOTICE = 3;
const AT_ONCE = 8;

// A remote board does not tell us when a card is closed.
const REMOTE_LOOK_MS = 30_000;

export interface CourierHost {
  store: Store;
  signal: AbortSignal;
  withBoard(trigger: Trigger, use: (board: Board) => Promise<void>): Promise<void>;
  wake(): void;
}

/** Talks to boards for the triggers, in the background, so that a slow board delays no tick. */
export class Courier {
  readonly #host: CourierHost;
  /** By trigger. Times are monotonic. */
  readonly #errands = new Map<string, Promise<void>>();
  readonly #retries = new Map<number, { tries: number; at: number }>();
  readonly #lookedAt = new Map<string, number>();

  constructor(host: CourierHost) {
    this.#host = host;
  }

  /** Starts what can be started, and returns how long until there is more. `rung` means that a card may have moved. */
  step(rung: boolean): number {
    const { store } = this.#host;
    const now = performance.now();
    const pending = selectFirings(store, "status IN ('started', 'planning') AND outbox NOTNULL");
    for (const firing of pending) {
      const { tries, at } = this.#retries.get(firing.id) ?? { tries: 0, at: 0 };
      const trigger = at <= now && this.#hasRoomFor(firing.triggerId) && readTrigger(store, firing.triggerId);
      if (!trigger) continue;
      this.#retries.delete(firing.id);
      const deliver = (board: Board): Promise<void> => deliverCard(store, board, trigger, firing);
      this.#start(trigger, deliver, (error) => {
        const seconds = RETRY_SECONDS[Math.min(tries, RETRY_SECONDS.length - 1)] ?? 0;
        this.#retries.set(firing.id, { tries: tries + 1, at: performance.now() + seconds * 1000 });
        noteDelay(store, trigger, firing, messageOf(error), tries + 1 >= TRIES_BEFORE_NOTICE);
      });
    }
    for (const watch of selectTriggers(
      store,
      "kind = 'watch' AND state = 'active' AND nextAt ISNULL AND openCard NOTNULL",
    )) {
      if (rung && watch.scope.board === 'embedded') this.#lookedAt.delete(watch.id);
      if (now - (this.#lookedAt.get(watch.id) ?? -Infinity) < REMOTE_LOOK_MS || !this.#hasRoomFor(watch.id)) continue;
      this.#lookedAt.set(watch.id, now);
      this.#start(watch, (board) => rearmIfClosed(store, board, watch));
    }
    return Math.min(...[...this.#retries.values()].map(({ at }) => at - now).filter((ms) => ms > 0));
  }

  async close(): Promise<void> {
    await Promise.all(this.#errands.values());
  }

  #hasRoomFor(triggerId: string): boolean {
    return this.#errands.size < AT_ONCE && !this.#errands.has(triggerId);
  }

  #start(trigger: Trigger, use: (board: Board) => Promise<void>, onError?: (error: unknown) => void): void {
    const { withBoard, signal, wake } = this.#host;
    const errand = withBoard(trigger, use)
      .catch((error: unknown) => signal.aborted || onError?.(error))
      // The store could not take the note. The next try is set all the same.
      .catch(() => {})
      .then(() => {
        this.#errands.delete(trigger.id);
        wake();
      });
    this.#errands.set(trigger.id, errand);
  }
}
