import { setTimeout as sleep } from 'node:timers/promises';
import { socketOf } from '../../store/owners.ts';
import { reach } from '../../store/sockets.ts';
import type { Store } from '../../store/store.ts';
import { waitingOwners, withdrawOrphans } from './orphans.ts';

const BUSY_MS = 200;

const watched = new Map<string, Promise<void>>();

/**
 * Withdraws the requests of dead owners now, and those of the others when they die. A process that dies announces
 * nothing, but a connection to it ends.
 */
export async function watchOwners(store: Store): Promise<void> {
  const paths = waitingOwners(store).map((owner) => socketOf(store, owner));
  for (const path of paths) if (!watched.has(path)) watched.set(path, watch(store, path));
  await Promise.all(paths.map((path) => watched.get(path)));
}

async function watch(store: Store, path: string): Promise<void> {
  // A dying process may hang up on us before it stops listening, so only the next look shows that it is gone.
  const again = (): void => void watch(store, path).catch(() => {});
  const socket = await reach(path);
  if (typeof socket === 'object') socket.unref().once('close', again);
  else if (socket === 'busy') void sleep(BUSY_MS, undefined, { ref: false }).then(again);
  else await withdrawOrphans(store).finally(() => watched.delete(path));
}
