import type { Checkout } from '../../../board/runners/records.ts';
import { Latch } from '../../../store/latch.ts';
import type { Store } from '../../../store/store.ts';
import { oneLine } from '../../../text/plain.ts';
import { inspectWorkspace } from '../../../workspaces/registered/inspect.ts';
import { listWorkspaces } from '../../../workspaces/registered/records.ts';
import type { Seat } from './ledger.ts';
import { forBoard } from './reports.ts';

const FRESH_MS = 60_000;
const LEAST_REST_MS = 250;
/** Looking takes no more than a tenth of the time, however large the checkouts and however often the bell rings. */
const REST_PER_LOOK = 9;

/** The state of a project's workspaces. An editor rings no bell, so it is also read again each minute. */
export class Checkouts {
  latest: Checkout[] = [];
  /** Settles once `latest` has been read. */
  readonly ready: Promise<void>;
  readonly #store: Store;
  readonly #seat: Seat;
  readonly #onRead: () => void;
  readonly #doubted = new Latch();
  readonly #closing = new AbortController();
  readonly #loop: Promise<void>;
  #reading: Promise<void> = Promise.resolve();

  constructor(store: Store, seat: Seat, onRead: () => void) {
    this.#store = store;
    this.#seat = seat;
    this.#onRead = onRead;
    this.ready = this.read();
    this.#loop = this.#keepFresh();
  }

  /** Has them read again soon. */
  doubt(): void {
    this.#doubted.set();
  }

  /** Begins after any reading that is under way, which may have started too early. */
  read(): Promise<void> {
    this.#reading = this.#reading.then(async () => {
      const read: Checkout[] = [];
      for (const workspace of listWorkspaces(this.#store, this.#seat)) {
        const { state, branch, changed, problem } = await inspectWorkspace(this.#store, workspace);
        const { name, path } = workspace;
        read.push({
          name,
          path,
          busy: state === 'busy',
          branch,
          changed,
          problem: problem && oneLine(forBoard(problem), 1000),
        });
      }
      this.latest = read;
      this.#onRead();
    });
    return this.#reading;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#loop;
  }

  async #keepFresh(): Promise<void> {
    const { signal } = this.#closing;
    await this.ready;
    for (;;) {
      await this.#doubted.wait(FRESH_MS, signal);
      if (signal.aborted) return;
      const began = performance.now();
      await this.read();
      await new Latch().wait(Math.max(LEAST_REST_MS, REST_PER_LOOK * (performance.now() - began)), signal);
    }
  }
}
