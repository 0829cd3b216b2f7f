import { createReadStream, existsSync, watch } from 'node:fs';
import { codeOf } from '../errors.ts';
import { Latch } from '../store/latch.ts';
import { socketOf } from '../store/owners.ts';
import { reach } from '../store/sockets.ts';
import type { Store } from '../store/store.ts';
import { findRun, type Run, settleOrphans } from './records.ts';
import { DROPPED_MIDDLE, partFile, partsIn, transcriptFolder } from './transcript.ts';

/** A run's transcript so far or, with `follow`, until the run ends. */
export async function* readTranscript(store: Store, run: Run, follow: boolean): AsyncGenerator<Buffer | string> {
  const folder = transcriptFolder(store, run.id);
  if (!existsSync(folder)) return;
  const changed = new Latch();
  const watcher = follow ? watch(folder, changed.set) : undefined;
  const owner = follow ? await reach(socketOf(store, run.owner)) : 'gone';
  let ownerLeft = owner === 'gone';
  if (typeof owner === 'object') {
    owner.once('close', () => {
      ownerLeft = true;
      changed.set();
    });
  }
  let part = 0;
  let offset = 0;
  try {
    for (;;) {
      // Both are read before the part, so that nothing written in between is skipped.
      const ended = ownerLeft || findRun(store, run.id).status !== 'running';
      const next = partsIn(folder).find((later) => later > part);
      try {
        for await (const chunk of createReadStream(partFile(folder, part), { start: offset, highWaterMark: 2 ** 20 })) {
          offset += (chunk as Buffer).length;
          yield chunk as Buffer;
        }
      } catch (error) {
        if (codeOf(error) !== 'ENOENT') throw error;
      }
      if (next !== undefined) {
        if (next > part + 1) yield DROPPED_MIDDLE;
        [part, offset] = [next, 0];
      } else if (ended) break;
      else await changed.wait();
    }
    if (follow) await settleOrphans(store);
  } finally {
    watcher?.close();
    if (typeof owner === 'object') owner.destroy();
  }
}
