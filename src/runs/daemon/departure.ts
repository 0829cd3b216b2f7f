import { socketOf } from '../../store/owners.ts';
import { reach } from '../../store/sockets.ts';
import type { Store } from '../../store/store.ts';

const BUSY_RETRY_MS = 500;

/** Calls `listener` once the owner is gone, unless the returned function is called first. */
export function onDeparture(store: Store, owner: string, listener: () => void): () => void {
  let watching = true;
  let hangUp = (): void => {};
  async function watch(): Promise<void> {
    const socket = await reach(socketOf(store, owner)).catch(() => 'busy' as const);
    if (typeof socket === 'object') {
      hangUp = () => socket.destroy();
      if (watching) socket.once('close', () => watching && void watch());
      else hangUp();
    } else if (!watching) return;
    else if (socket === 'gone') listener();
    else {
      // Its backlog is full, as when it is suspended, so there is no connection to wait on.
      const timer = setTimeout(watch, BUSY_RETRY_MS);
      hangUp = () => clearTimeout(timer);
    }
  }
  void watch();
  return () => {
    watching = false;
    hangUp();
  };
}

export async function departure(store: Store, owner: string, signal?: AbortSignal): Promise<void> {
  signal?.throwIfAborted();
  let stop = (): void => {};
  await new Promise<void>((resolve) => {
    stop = onDeparture(store, owner, resolve);
    signal?.addEventListener('abort', () => resolve(), { once: true });
  });
  stop();
  signal?.throwIfAborted();
}
