import type { Reply, RunReport } from '../../../board/runners/link.ts';
import { isLive } from '../../../board/runners/records.ts';
import { readRun } from '../../../runs/records.ts';
import type { Store } from '../../../store/store.ts';
import { noteReported, reportAgain, type Seat, unreportedRuns } from './ledger.ts';
import type { Posting } from './post.ts';
import { reportOf, withPrompt } from './reports.ts';
import { Uploads } from './uploads.ts';

// So many of the longest fit in one request.
const MOST_REPORTS = 10;

/** What a board has not yet heard of a project's runs. Its cost follows what changed, however long the queue is. */
export class RunNews {
  readonly #store: Store;
  readonly #seat: Seat;
  readonly #wake: () => void;
  readonly #uploads: Uploads | undefined;
  /** The runs that the board knows to have started, and not to have ended: their ids here, by their ids there. */
  readonly #started = new Map<string, string>();
  /** Reports on orders that have no run here. */
  readonly #loose = new Map<string, RunReport>();

  constructor({ context, exchange: { upload }, key, wake }: Posting, seat: Seat) {
    this.#store = context.store;
    this.#seat = seat;
    this.#wake = wake;
    this.#uploads = upload && new Uploads(context.store, (run, piece) => upload(run, { key, ...piece }), wake);
  }

  add(report: RunReport): void {
    this.#loose.set(report.id, report);
    this.#wake();
  }

  /** The board is behind on this run. */
  repeat(runId: string): void {
    reportAgain(this.#store, runId);
    this.#wake();
  }

  /** Uploads what the transcripts have gained. An ending is held back until its transcript is all there. */
  async gather(): Promise<RunReport[]> {
    const store = this.#store;
    const reports = [...this.#loose.values()].slice(0, MOST_REPORTS);
    // Read before the transcripts, so that those of the ended ones are complete.
    const changed = unreportedRuns(store, this.#seat, MOST_REPORTS - reports.length).flatMap((runId) => {
      const run = readRun(store, runId);
      return run ? withPrompt(store, reportOf(store, run), run) : [];
    });
    const behind = new Set<string>();
    this.#uploads?.keepOnly([...this.#started.values()]);
    for (const [id, runId] of this.#started) if ((await this.#uploads?.advance(id, runId)) === false) behind.add(id);
    for (const report of changed) {
      const isUnsent = this.#uploads && report.startedAt && !this.#started.has(report.id);
      if (isLive(report) || !(isUnsent || behind.has(report.id))) reports.push(report);
      else if (isUnsent) reports.push({ ...report, status: 'running', detail: undefined, finishedAt: undefined });
    }
    return reports;
  }

  heard(reports: RunReport[], live: Reply['live']): void {
    const store = this.#store;
    for (const [id, runId] of this.#started) {
      if ([...live, ...reports].some((run) => run.id === id)) continue;
      // The board gave it up for lost during an outage.
      this.#started.delete(id);
      this.repeat(runId);
    }
    store.transaction(() => {
      for (const { prompt: _, ...report } of reports) {
        this.#loose.delete(report.id);
        this.#started.delete(report.id);
        const run = report.runId === undefined ? undefined : readRun(store, report.runId);
        if (!run) continue;
        if (report.status === 'running' || report.status === 'waiting') this.#started.set(report.id, run.id);
        if (JSON.stringify(reportOf(store, run)) === JSON.stringify(report)) noteReported(store, run.id);
      }
    });
  }

  close(): void {
    this.#uploads?.keepOnly([]);
  }
}
