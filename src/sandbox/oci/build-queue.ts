import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { memory } from '../../store/memory.ts';
import { listen, reach } from '../../store/sockets.ts';
import type { Store } from '../../store/store.ts';

/** Does `work` once the process that last asked to build this image has finished, or died. */
export async function inTurn<Result>(
  store: Store,
  image: string,
  signal: AbortSignal | undefined,
  work: () => Promise<Result>,
): Promise<Result> {
  const mine = join(store.directory, 'builds', `${randomBytes(6).toString('hex')}.sock`);
  const last = memory<string>(store, 'build', image);
  const listener = await listen(mine, () => {});
  try {
    const ahead = store.transaction(() => {
      const socket = last.read();
      last.write(mine);
      return socket;
    });
    const socket = ahead && (await reach(ahead));
    if (typeof socket === 'object') {
      // A reset means the same as a close: its holder is gone.
      await once(socket, 'close', { signal }).catch(() => socket.destroy());
    }
    signal?.throwIfAborted();
    return await work();
  } finally {
    store.transaction(() => last.read() === mine && last.forget());
    listener.close();
  }
}
