import { join } from 'node:path';
import { acquireLock, tryLock } from '../../store/lock.ts';
import type { Store } from '../../store/store.ts';
import { digest } from '../../text/digest.ts';

export interface Hold {
  /** From now on others are refused, and no longer wait. */
  forRun(): void;
  release(): void;
}

/**
 * Undefined while a run has the checkout. Those who only look or act briefly take turns, so that none of them
 * is taken for a run. `runLock` is the lock that runs hold there, where it is not the checkout's own.
 */
export async function holdCheckout(store: Store, root: string, runLock?: [string, string]): Promise<Hold | undefined> {
  const locks = join(store.directory, 'locks');
  const turn = await acquireLock(locks, `turn-${digest(root)}`);
  const lock = await tryLock(...(runLock ?? [locks, `checkout-${digest(root)}`])).catch((error: unknown) => {
    turn.release();
    throw error;
  });
  if (!lock) return void turn.release();
  const held = [lock, turn];
  return {
    forRun: () => held.splice(1)[0]?.release(),
    release() {
      for (const each of held.splice(0)) each.release();
    },
  };
}
