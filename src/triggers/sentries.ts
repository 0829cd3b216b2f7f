import { existsSync, readdirSync } from 'node:fs';
import { messageOf } from '../errors.ts';
import { Latch } from '../store/latch.ts';
import type { Store } from '../store/store.ts';
import { removeSmallTree } from '../workspaces/remove-tree.ts';
import { IN_FLIGHT, readTrigger, selectTriggers } from './records.ts';
import { iso } from './trigger.ts';
import { keepWatch, type WithStage, watchFolder } from './waiter.ts';
import { endLifetime, REARM_MS } from './watches.ts';

// Starting a process holds the event loop, and ticks must not wait for a hundred of those.
const ARMED_AT_ONCE = 10;
const AFTER_STORE_FAULT_MS = 30_000;

export interface SentryHost {
  store: Store;
  withStage: WithStage;
  wake(): void;
  onTrouble(text: string): void;
}

interface Sentry {
  revision: number;
  stop: AbortController;
  done: Promise<void>;
}

/** Keeps one waiter going for each watch that the store says is armed, and none for any other. */
export class Sentries {
  readonly #host: SentryHost;
  readonly #posted = new Map<string, Sentry>();

  constructor(host: SentryHost) {
    this.#host = host;
  }

  /** Returns how long until there is more to do. */
  step(): number {
    const { store } = this.#host;
    const now = Date.now();
    this.#expire(now);
    const sql = `SELECT id, revision, nextAt, expiresAt FROM triggers
      WHERE kind = 'watch' AND state = 'active' AND nextAt NOTNULL`;
    const watches = store.all<{ id: string; revision: number; nextAt: string; expiresAt: string | null }>(sql);
    const wanted = new Map(watches.map(({ id, revision }) => [id, revision]));
    for (const [id, { revision, stop }] of this.#posted) if (wanted.get(id) !== revision) stop.abort();

    let wait = Number.POSITIVE_INFINITY;
    let room = ARMED_AT_ONCE;
    for (const { id, nextAt, expiresAt } of watches) {
      if (expiresAt) wait = Math.min(wait, Date.parse(expiresAt) - now || wait);
      if (this.#posted.has(id)) continue;
      const early = Date.parse(nextAt) - now;
      // A longer wait than was ever asked for means that the clock went back.
      if (early > 0 && early <= REARM_MS) wait = Math.min(wait, early);
      else if (room-- > 0) this.#post(id);
      else wait = 0;
    }
    return wait;
  }

  removeUnusedFolders(): void {
    const all = watchFolder(this.#host.store, '');
    for (const id of existsSync(all) ? readdirSync(all) : []) void this.#removeFolderIfUnused(id);
  }

  async close(): Promise<void> {
    for (const { stop } of this.#posted.values()) stop.abort();
    await Promise.all([...this.#posted.values()].map(({ done }) => done));
  }

  /** Only the daemon knows that a removed watch's waiter is dead, and writes there no more. */
  async #removeFolderIfUnused(id: string): Promise<void> {
    const { store, onTrouble } = this.#host;
    try {
      if (!this.#posted.has(id) && !readTrigger(store, id)) await removeSmallTree(watchFolder(store, id));
    } catch (error) {
      onTrouble(messageOf(error));
    }
  }

  #expire(now: number): void {
    const { store } = this.#host;
    const clause = `kind = 'watch' AND state = 'active' AND expiresAt <= ? AND NOT ${IN_FLIGHT}`;
    if (!store.get(`SELECT 1 FROM triggers WHERE ${clause}`, iso(now))) return;
    store.transaction(() => {
      for (const watch of selectTriggers(store, clause, iso(now))) endLifetime(store, watch);
    });
  }

  #post(id: string): void {
    const { store, withStage, wake, onTrouble } = this.#host;
    const watch = readTrigger(store, id);
    if (watch?.state !== 'active' || watch.nextAt === null) return;
    const stop = new AbortController();
    const done = keepWatch(store, watch, withStage, stop.signal)
      .catch((error: unknown) => {
        onTrouble(`Cannot record what watch ${id} did: ${messageOf(error)}`);
        return new Latch().wait(AFTER_STORE_FAULT_MS, stop.signal);
      })
      .then(() => {
        this.#posted.delete(id);
        wake();
        return this.#removeFolderIfUnused(id);
      });
    this.#posted.set(id, { revision: watch.revision, stop, done });
  }
}
