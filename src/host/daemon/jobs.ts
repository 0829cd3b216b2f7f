import { messageOf } from '../../errors.ts';
import { CANCELLED, endRun } from '../../runs/queue/states.ts';
import { isCancelRequested } from '../../runs/records.ts';
import type { Outcome } from '../../worker/outcome.ts';
import type { DaemonContext } from './context.ts';

const CANCEL: Outcome = { kind: 'run-cancelled', reason: CANCELLED.detail };

/** The work that the daemon has in hand, by run. */
export class Jobs {
  readonly #context: DaemonContext;
  readonly #live = new Map<string, { abort: AbortController; done: Promise<void> }>();
  /** Runs whose job threw, with the reason. Their ending is written in a pass, which is tried until the store takes it. */
  readonly #broken = new Map<string, string>();

  constructor(context: DaemonContext) {
    this.#context = context;
    context.signal.addEventListener('abort', () => {
      for (const { abort } of this.#live.values()) abort.abort(context.signal.reason);
    });
  }

  get size(): number {
    return this.#live.size;
  }

  /** `work` gets a signal whose reason is an Outcome. Whatever happens in it, the run is not left running. */
  start(id: string, work: (signal: AbortSignal) => Promise<void>, afterwards: () => void): void {
    const abort = new AbortController();
    const done = work(abort.signal)
      .catch((error: unknown) => void this.#broken.set(id, messageOf(error)))
      .then(() => {
        this.#live.delete(id);
        afterwards();
        this.#context.dispatch();
      });
    this.#live.set(id, { abort, done });
  }

  /** Ends the runs whose jobs broke, and stops the jobs whose runs were cancelled. */
  tend(): void {
    const { store } = this.#context;
    for (const [id, detail] of this.#broken) {
      endRun(store, id, { status: 'failed', detail });
      this.#broken.delete(id);
      this.#context.dispatch();
    }
    for (const [id, { abort }] of this.#live) if (isCancelRequested(store, id)) abort.abort(CANCEL);
  }

  async ended(): Promise<void> {
    await Promise.all([...this.#live.values()].map(({ done }) => done));
    this.tend();
  }
}
