import { EventEmitter } from 'node:events';
import type { Change } from '../board/board.ts';
import { changesSince, lastChange } from '../board/embedded/changes.ts';
import { ringAll, ringServers } from '../store/owners.ts';
import type { Store } from '../store/store.ts';

const GATHER_MS = 25;

export type ProjectChange = Change & { projectId: string };

/** Tells listeners what has changed in the store, whichever process changed it, at most once in `GATHER_MS`. */
export class Feed {
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #store: Store;
  readonly #onError: (error: unknown) => void;
  readonly #noted = new Map<string, ProjectChange>();
  #position: number;
  #timer: NodeJS.Timeout | undefined;
  #sentAt = Number.NEGATIVE_INFINITY;
  #wrote = false;
  #accessChanged = false;
  #closed = false;

  constructor(store: Store, onError: (error: unknown) => void) {
    this.#store = store;
    this.#onError = onError;
    this.#position = lastChange(store);
  }

  /** Returns a function that ends it. */
  listen(listener: (changes: ProjectChange[], accessChanged: boolean) => void): () => void {
    this.#events.on('changes', listener);
    return () => void this.#events.off('changes', listener);
  }

  /** Another process has written. It rings the workers on this store itself. */
  readonly rung = (): void => {
    if (this.#closed) return;
    const waitMs = Math.max(this.#sentAt + GATHER_MS - performance.now(), 0);
    this.#timer ??= setTimeout(() => this.#send().catch(this.#onError), waitMs);
  };

  wrote(): void {
    this.#wrote = true;
    this.rung();
  }

  /** For a change that is not in the store. */
  note(change: ProjectChange): void {
    this.#noted.set(JSON.stringify(change), change);
    this.rung();
  }

  signedOut(): void {
    this.#accessChanged = true;
    this.rung();
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#timer);
  }

  async #send(): Promise<void> {
    this.#timer = undefined;
    this.#sentAt = performance.now();
    const { changes, tokensChanged, position } = changesSince(this.#store, this.#position);
    const wakesWorkers = this.#wrote && changes.some(({ kind, offers }) => kind === 'controls' || offers);
    // A terminal that follows a run on this machine listens as a server does.
    const wakesFollowers = this.#wrote && changes.some(({ kind }) => kind === 'runners');
    this.#events.emit('changes', [...changes, ...this.#noted.values()], tokensChanged || this.#accessChanged);
    this.#position = position;
    this.#noted.clear();
    this.#wrote = this.#accessChanged = false;
    await Promise.all([wakesWorkers && ringAll(this.#store), wakesFollowers && ringServers(this.#store)]);
  }
}
