import { createReadStream, existsSync, mkdirSync, watch } from 'node:fs';
import { codeOf } from '../errors.ts';
import { Latch } from '../store/latch.ts';
import type { Store } from '../store/store.ts';
import { onDeparture } from './daemon/departure.ts';
import { readPost } from './daemon/post.ts';
import { type Run, readRun, settleOrphans } from './records.ts';
import { DROPPED_MIDDLE, partFile, partsIn, transcriptFolder } from './transcript.ts';

export interface Following {
  signal?: AbortSignal;
  /** Called when the run is queued and there is no daemon. It starts one, or throws. Without it, the following ends. */
  onUnattended?(): Promise<void>;
  /** Called with each new reason that the run has to wait. */
  onWaiting?(reason: string): void;
}

/** The run as it is now, and again whenever it or its transcript may have changed, until it has ended. */
export async function* followRun(
  store: Store,
  id: string,
  { signal, onUnattended, onWaiting }: Following = {},
): AsyncGenerator<Run> {
  const folder = transcriptFolder(store, id);
  mkdirSync(folder, { recursive: true });
  const changed = new Latch();
  // Whoever ends a run writes a last line in its transcript.
  const watcher = watch(folder, changed.set).on('error', changed.set);
  let keeper: { owner: string; gone: boolean; stop(): void } | undefined;
  let waiting: string | null = null;
  try {
    while (!signal?.aborted) {
      if (keeper?.gone) await settleOrphans(store);
      const run = readRun(store, id);
      if (!run) return;
      if (run.waiting && run.waiting !== waiting) onWaiting?.(run.waiting);
      waiting = run.waiting;
      yield run;
      if (run.finishedAt !== null) return;
      const owner = run.status === 'queued' ? readPost(store)?.owner : run.owner;
      if (owner === undefined || (owner === keeper?.owner && keeper.gone)) {
        if (!onUnattended) return;
        await onUnattended();
        continue;
      }
      if (owner !== keeper?.owner) {
        keeper?.stop();
        const next = { owner, gone: false, stop() {} };
        next.stop = onDeparture(store, owner, () => {
          next.gone = true;
          changed.set();
        });
        keeper = next;
      }
      await changed.wait(undefined, signal);
    }
  } finally {
    watcher.close();
    keeper?.stop();
  }
}

/** Returns the run once it has ended, or as it is when the following ends. */
export async function awaitEnd(store: Store, run: Run, following?: Following): Promise<Run> {
  for await (const _ of followRun(store, run.id, following));
  return readRun(store, run.id) ?? run;
}

/** A run's transcript so far or, with `follow`, until the run ends. */
export async function* readTranscript(
  store: Store,
  run: Run,
  follow: boolean | Following,
): AsyncGenerator<Buffer | string> {
  const folder = transcriptFolder(store, run.id);
  let part = 0;
  let offset = 0;
  const live = follow && run.finishedAt === null;
  for await (const _ of live ? followRun(store, run.id, follow === true ? {} : follow) : [run]) {
    while (existsSync(folder)) {
      // Read before the part, so that nothing written in between is skipped.
      const next = partsIn(folder).find((later) => later > part);
      try {
        for await (const chunk of createReadStream(partFile(folder, part), { start: offset, highWaterMark: 2 ** 20 })) {
          offset += (chunk as Buffer).length;
          yield chunk as Buffer;
        }
      } catch (error) {
        if (codeOf(error) !== 'ENOENT') throw error;
      }
      if (next === undefined) break;
      if (next > part + 1) yield DROPPED_MIDDLE;
      [part, offset] = [next, 0];
    }
  }
}
