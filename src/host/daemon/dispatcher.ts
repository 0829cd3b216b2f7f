import { messageOf } from '../../errors.ts';
import { Latch } from '../../store/latch.ts';
import { CommandLane } from './command-lane.ts';
import type { DaemonContext } from './context.ts';
import type { FollowUps } from './follow-ups.ts';
import { Jobs } from './jobs.ts';
import { TurnLane } from './turns/lane.ts';

// Nothing rings when the holder of a checkout dies, or when a store that failed works again.
const LOOK_AGAIN_MS = 30_000;

/** The daemon's loop. A pass starts what can start and never waits for a run, so no run can stall another. */
export class Dispatcher {
  readonly #context: DaemonContext;
  readonly #followUps: FollowUps;
  readonly #mayGoOn: (live: number) => boolean;
  readonly #due = new Latch();
  readonly #listeners = new Set<() => void>();
  readonly #jobs: Jobs;
  readonly #turns: TurnLane;
  readonly #commands: CommandLane;
  #looping: Promise<void> | undefined;

  constructor(context: DaemonContext, followUps: FollowUps, mayGoOn: (live: number) => boolean) {
    this.#context = context;
    this.#followUps = followUps;
    this.#mayGoOn = mayGoOn;
    this.#jobs = new Jobs(context);
    this.#turns = new TurnLane(context, this.#jobs);
    this.#commands = new CommandLane(context, this.#jobs);
  }

  readonly dispatch = this.#due.set;

  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  start(): void {
    this.#context.owner.onRing(() => {
      this.#turns.retry();
      this.dispatch();
    });
    this.#looping = this.#loop();
  }

  /** Once the daemon's signal has aborted: waits for the runs to end, and follows them up. */
  async close(): Promise<void> {
    await this.#looping;
    await this.#jobs.ended();
    this.#guarded(() => this.#turns.close());
    if (this.#looping) this.#guarded(() => this.#followUps.settle());
  }

  async #loop(): Promise<void> {
    const { signal } = this.#context;
    const patrol = setInterval(() => {
      this.#turns.retry();
      this.dispatch();
    }, LOOK_AGAIN_MS);
    while (!signal.aborted) {
      this.#guarded(() => this.#pass());
      await this.#due.wait(this.#turns.msUntilDue(), signal);
      // Rings that came together share a pass, and sockets get their turn.
      await new Promise(setImmediate);
    }
    clearInterval(patrol);
  }

  #pass(): void {
    this.#followUps.settle();
    this.#jobs.tend();
    if (!this.#mayGoOn(this.#jobs.size)) return;
    this.#commands.fill();
    this.#turns.fill();
  }

  #guarded(work: () => void): void {
    for (const step of [work, ...this.#listeners]) {
      try {
        step();
      } catch (error) {
        this.#context.emit({
          type: 'notice',
          text: `The daemon met an error, and will try again: ${messageOf(error)}`,
        });
      }
    }
  }
}
