import { randomBytes } from 'node:crypto';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { knock, listen, reach, socketsIn } from './sockets.ts';

// A lock is a queue of tickets, and a ticket is a listening socket named `<lock>.<number>-<random>.sock`.
// Whoever has the lowest ticket holds the lock. The others stay connected to the tickets before theirs,
// so they wake the moment a holder lets go or dies.

export interface Lock {
  release(): void;
}

/** Waits for the lock, first come first served. `onWait` is called if someone is ahead. */
export async function acquireLock(
  directory: string,
  name: string,
  { signal, onWait }: { signal?: AbortSignal; onWait?: () => void } = {},
): Promise<Lock> {
  const { lock, ahead } = await takeTicket(directory, name);
  try {
    if (ahead.length > 0) onWait?.();
    for (const ticket of ahead) await departure(ticket, signal);
    return lock;
  } catch (error) {
    lock.release();
    throw error;
  }
}

/** The lock, or undefined when a live process holds it. */
export async function tryLock(directory: string, name: string): Promise<Lock | undefined> {
  const { lock, ahead } = await takeTicket(directory, name);
  if (ahead.length === 0) return lock;
  lock.release();
  return undefined;
}

/** Removes the tickets of dead holders, which otherwise stay until someone wants the same lock. */
export async function sweepLocks(directory: string): Promise<void> {
  await Promise.all(socketsIn(directory, /\.sock(\.new)?$/).map(knock));
}

async function takeTicket(directory: string, name: string): Promise<{ lock: Lock; ahead: string[] }> {
  const tickets = (): string[] => socketsIn(directory).filter((path) => basename(path).startsWith(`${name}.`));
  for (;;) {
    const last = tickets().sort().at(-1);
    const number = last ? Number.parseInt(basename(last).slice(name.length + 1), 10) + 1 : 0;
    const mine = join(directory, `${name}.${String(number).padStart(9, '0')}-${randomBytes(4).toString('hex')}.sock`);
    const listener = await listen(mine, () => {});
    const others = tickets().filter((ticket) => ticket !== mine);
    // A later ticket may have been taken without seeing ours, and would not wait for us.
    if (others.some((ticket) => ticket > mine)) {
      listener.close();
      continue;
    }
    const alive = await Promise.all(others.map(knock));
    return { lock: { release: listener.close }, ahead: others.filter((_, index) => alive[index]) };
  }
}

async function departure(ticket: string, signal?: AbortSignal): Promise<void> {
  for (;;) {
    signal?.throwIfAborted();
    const socket = await reach(ticket);
    if (socket === 'gone') return;
    if (socket === 'busy') {
      // Its backlog is full, as when the holder is suspended. There is no connection to wait on.
      await sleep(500, undefined, { signal });
      continue;
    }
    const hangUp = (): void => void socket.destroy();
    signal?.addEventListener('abort', hangUp);
    if (signal?.aborted) hangUp();
    if (!socket.closed) await new Promise((resolve) => socket.once('close', resolve));
    signal?.removeEventListener('abort', hangUp);
  }
}
