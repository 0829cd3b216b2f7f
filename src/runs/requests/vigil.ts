import type { Board } from '../../board/board.ts';
import type { InboxRequest } from '../../board/requests.ts';
import { messageOf } from '../../errors.ts';
import { Latch } from '../../store/latch.ts';
import { type Owner, ringServers } from '../../store/owners.ts';
import type { Store } from '../../store/store.ts';
import { closeRequest, fileRequest, type NewRequest, parkRequest, readRequest, type StoredRequest } from './records.ts';
import { type Relay, startRelay } from './relay.ts';

export interface Post {
  store: Store;
  owner: Owner;
  /** Only a served board is told of requests. */
  board?: Board;
  /** Writes a line in the run's transcript. */
  note?(text: string): void;
}

/** One request, from its filing until its run no longer waits for it. */
export class Vigil {
  /** Settles once a served board has had its chance to apply a rule. */
  readonly filed: Promise<unknown>;
  readonly #store: Store;
  readonly #id: string;
  readonly #changed = new Latch();
  readonly #stopListening: () => void;
  readonly #relay: Relay | undefined;
  /** The served board's copy, once a person has decided it. */
  #copy: InboxRequest | undefined;

  constructor({ store, owner, board, note }: Post, request: NewRequest) {
    this.#store = store;
    this.#id = fileRequest(store, { ...request, owner: owner.id });
    this.#stopListening = owner.onRing(this.#changed.set);
    this.#relay =
      board?.served &&
      startRelay({ store, board }, this.request, {
        onDecided: (copy) => {
          this.#copy = copy;
          this.#changed.set();
        },
        onRefused: (error) =>
          note?.(
            `The board could not be told of the request, which is still in this machine's inbox: ${messageOf(error)}`,
          ),
      });
    this.filed = this.#relay?.filed ?? ringServers(store);
  }

  get request(): StoredRequest {
    if (this.#copy) closeRequest(this.#store, this.#id, this.#copy);
    return readRequest(this.#store, this.#id) as StoredRequest;
  }

  readonly wake = (): void => this.#changed.set();

  /** Returns once it is decided, its time is up, or the signal aborts. `review` is called at each sign of change. */
  async wait(signal: AbortSignal, review?: (request: StoredRequest) => void): Promise<void> {
    for (;;) {
      review?.(this.request);
      const { status, expiresAt } = this.request;
      const left = expiresAt ? Date.parse(expiresAt) - Date.now() : Number.POSITIVE_INFINITY;
      if (status !== 'waiting' || left <= 0 || signal.aborted) return;
      await this.#changed.wait(left, signal);
    }
  }

  /** Gives the request this status unless it has been decided, here or on the board, and returns how it ended. */
  async end(status: 'parked' | 'expired' | 'withdrawn'): Promise<InboxRequest> {
    this.#stopListening();
    const { id } = this.request;
    if (status === 'parked') parkRequest(this.#store, id);
    else closeRequest(this.#store, id, { status });
    const ended = this.request;
    await (this.#relay?.close() ?? ringServers(this.#store));
    return (ended.status === status && this.#copy) || ended;
  }
}
