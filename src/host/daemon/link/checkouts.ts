import type { Checkout } from '../../../board/runners/records.ts';
import { messageOf } from '../../../errors.ts';
import { Latch } from '../../../store/latch.ts';
import type { Store } from '../../../store/store.ts';
import { digest } from '../../../text/digest.ts';
import { oneLine } from '../../../text/plain.ts';
import { unpushedBranches } from '../../../workspaces/registered/candidates.ts';
import { inspectWorkspace } from '../../../workspaces/registered/inspect.ts';
import { listWorkspaces, type Workspace } from '../../../workspaces/registered/records.ts';
import type { Seat } from './ledger.ts';
import { forBoard } from './reports.ts';

const MOST_BRANCHES = 500;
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
  /** A reading that has not begun, which all who ask meanwhile share. */
  #next: Promise<void> | undefined;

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

  /** Begins after any reading that is under way, which may have started too early. Never rejects. */
  read(): Promise<void> {
    this.#next ??= this.#reading.then(async () => {
      this.#next = undefined;
      try {
        const read: Checkout[] = [];
        for (const workspace of listWorkspaces(this.#store, this.#seat)) read.push(await this.#look(workspace));
        this.latest = read;
      } catch (error) {
        this.latest = this.latest.map((checkout) => ({ ...checkout, problem: briefly(messageOf(error)) }));
      }
      this.#onRead();
    });
    this.#reading = this.#next;
    return this.#next;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([this.#loop, this.#reading]);
  }

  async #look(workspace: Workspace): Promise<Checkout> {
    const { state, branch, changed, problem } = await inspectWorkspace(this.#store, workspace);
    // Second, so that a run which has just ended shows as either busy or unpushed.
    const own = await unpushedBranches(this.#store, workspace).catch(() => []);
    const unpushed = own.slice(0, MOST_BRANCHES).map((name) => digest(name));
    const { name, path } = workspace;
    return { name, path, busy: state === 'busy', branch, changed, unpushed, problem: problem && briefly(problem) };
  }

  async #keepFresh(): Promise<void> {
    const { signal } = this.#closing;
    for (let reading = this.ready; ; reading = this.read()) {
      const began = performance.now();
      await reading;
      await new Latch().wait(Math.max(LEAST_REST_MS, REST_PER_LOOK * (performance.now() - began)), signal);
      await this.#doubted.wait(FRESH_MS, signal);
      if (signal.aborted) return;
    }
  }
}

function briefly(problem: string): string {
  return oneLine(forBoard(problem), 1000);
}
