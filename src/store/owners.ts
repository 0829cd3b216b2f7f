import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { knock, type Listener, listen, socketsIn } from './sockets.ts';
import type { Store } from './store.ts';

/** A process that owns runs. Others commit to the store and then ring it, so it never has to poll. */
export interface Owner {
  readonly id: string;
  /** Calls `listener` at each ring, until the returned function is called. */
  onRing(listener: () => void): () => void;
  close(): void;
}

export async function becomeOwner(store: Store): Promise<Owner> {
  const id = randomBytes(6).toString('hex');
  const listeners = new Set<() => void>();
  const { close } = await listen(socketOf(store, id), () => {
    for (const listener of [...listeners]) listener();
  });
  return {
    id,
    close,
    onRing(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
}

/** Rings one owner. False means that it is dead, and its runs may be recovered. */
export function ring(store: Store, ownerId: string): Promise<boolean> {
  return knock(socketOf(store, ownerId));
}

/** Returns how many answered. */
export async function ringAll(store: Store): Promise<number> {
  return (await Promise.all(socketsIn(join(store.directory, 'owners')).map(knock))).filter(Boolean).length;
}

/** Servers hear of every write to the board. They listen apart from the owners, so that those writes wake no worker. */
export function listenAsServer(store: Store, onRing: () => void): Promise<Listener> {
  return listen(join(store.directory, 'servers', `${randomBytes(6).toString('hex')}.sock`), onRing);
}

export async function ringServers(store: Store): Promise<void> {
  await Promise.all(socketsIn(join(store.directory, 'servers')).map(knock));
}

export function socketOf(store: Store, ownerId: string): string {
  return join(store.directory, 'owners', `${ownerId}.sock`);
}
