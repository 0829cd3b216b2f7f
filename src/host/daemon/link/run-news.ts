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

/** What a board has not yet heard of a project's runs. */
export class RunNews {
  readonly #store: Store;
  readonly #seat: Seat;
  readonly #wake: () => void;
  readonly #uploads: Uploads | undefined;
  /** The last report on each live run that the board has acknowledged. */
  readonly #heard = new Map<string, string>();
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
    const runIds = unreportedRuns(store, this.#seat);
    const reports = [...this.#loose.values()].slice(0, MOST_REPORTS);
    this.#uploads?.keepOnly(runIds);
    for (const runId of runIds) {
      const run = reports.length < MOST_REPORTS && readRun(store, runId);
      if (!run) continue;
      const report = reportOf(store, run);
      const heard = this.#heard.get(report.id);
      const hasUpload = this.#uploads !== undefined && report.startedAt !== undefined;
      const isWhole = !hasUpload || (heard !== undefined && (await this.#uploads?.advance(report.id, runId)));
      const news: RunReport =
        isWhole || isLive(report) ? report : { ...report, status: 'running', detail: undefined, finishedAt: undefined };
      if (stateOf(news) !== heard) reports.push(heard === undefined ? withPrompt(store, news, run) : news);
    }
    return reports;
  }

  heard(reports: RunReport[], live: Reply['live']): void {
    // The board may have given a run up for lost during an outage.
    for (const id of this.#heard.keys()) if (!live.some((run) => run.id === id)) this.#heard.delete(id);
    for (const report of reports) {
      this.#loose.delete(report.id);
      if (isLive(report)) this.#heard.set(report.id, stateOf(report));
      else if (report.runId) noteReported(this.#store, report.runId);
    }
  }

  close(): void {
    this.#uploads?.keepOnly([]);
  }
}

function stateOf(report: RunReport): string {
  return JSON.stringify({ ...report, prompt: undefined });
}
