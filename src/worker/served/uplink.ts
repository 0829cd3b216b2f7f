import { watch } from 'node:fs';
import type { Board, Served } from '../../board/board.ts';
import { linkRun, localDiff } from '../../board/embedded/artifacts.ts';
import { type DiffSource, readDiff } from '../../git/diff.ts';
import { findRun } from '../../runs/records.ts';
import { transcriptFolder } from '../../runs/transcript.ts';
import { readWindow } from '../../runs/window.ts';
import { Latch } from '../../store/latch.ts';
import { ringServers } from '../../store/owners.ts';
import type { Store } from '../../store/store.ts';
import { visible } from '../../text/plain.ts';
import type { Scrub } from '../../text/redact.ts';
import type { WorkerEvent } from '../events.ts';
import { persist } from '../patience.ts';

const BETWEEN_PIECES_MS = 200;
// A full disk loses a transcript's last write, and with it the news of its end.
const RECHECK_MS = 15_000;
const PATIENCE_MS = 300_000;
const LAST_WORDS_MS = 2000;

/** Shows a worker's transcripts and diffs on the board. No card waits for any of it, or fails because of it. */
export class Uplink {
  readonly #board: Board;
  readonly #store: Store;
  readonly #jobs = new Set<Promise<void>>();
  readonly #closing = new AbortController();
  readonly #closed = new AbortController();

  constructor(board: Board, store: Store) {
    this.#board = board;
    this.#store = store;
  }

  hear(event: WorkerEvent): void {
    if (event.type === 'run-started') this.#start(() => this.#showRun(event.task, event.run));
  }

  showDiff(taskId: string, source: DiffSource, scrub: Scrub): void {
    this.#start(async () => {
      if (!this.#board.served) return localDiff(this.#store, taskId).write(source);
      const served = await this.#takingUploads();
      if (!served) return;
      const { text, truncated } = await readDiff(source);
      // Scrubbing alone would drop escapes with the code inside them, and a person would accept what they never saw.
      const diff = { headSha: source.head, text: scrub(visible(text)), truncated };
      await this.#persist(() => served.uploadDiff(taskId, diff));
    });
  }

  /** Gives the uploads that are under way a moment to end. */
  async close(): Promise<void> {
    const done = new Latch();
    this.#closing.abort();
    void Promise.all(this.#jobs).then(done.set);
    await done.wait(LAST_WORDS_MS);
    this.#closed.abort();
  }

  async #showRun(task: string, id: string): Promise<void> {
    if (!this.#board.served) {
      linkRun(this.#store, task, id);
      return ringServers(this.#store);
    }
    const served = await this.#takingUploads();
    if (!served) return;
    const folder = transcriptFolder(this.#store, id);
    const written = new Latch();
    const watcher = watch(folder, { signal: this.#closed.signal }, written.set);
    try {
      for (let sequence = 1, from = '0-0'; !this.#closed.signal.aborted; sequence++) {
        const { kind, title, createdAt: startedAt, ...run } = findRun(this.#store, id);
        const { text, cursor, atEnd } = readWindow(folder, from);
        const status = atEnd ? run.status : 'running';
        const piece = { id, kind, title, startedAt, status, sequence, text };
        if (text || sequence === 1 || status !== 'running')
          await this.#persist(() => served.uploadTranscript(task, piece));
        if (status !== 'running') return;
        from = cursor;
        await new Latch().wait(BETWEEN_PIECES_MS, this.#closing.signal);
        if (atEnd) await written.wait(RECHECK_MS, this.#closed.signal);
      }
    } finally {
      watcher.close();
    }
  }

  async #takingUploads(): Promise<Served | undefined> {
    const { extensions } = await this.#persist(() => this.#board.features());
    return extensions?.includes('artifacts') ? this.#board.served : undefined;
  }

  #persist<Result>(work: () => Promise<Result>): Promise<Result> {
    return persist({ ms: PATIENCE_MS, stop: this.#closed.signal, afterStopMs: 0, emit() {} }, work);
  }

  #start(job: () => Promise<void>): void {
    const running = job()
      .catch(() => {})
      .finally(() => this.#jobs.delete(running));
    this.#jobs.add(running);
  }
}
