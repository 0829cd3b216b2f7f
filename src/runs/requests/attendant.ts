import type { LiveRun } from '../supervisor.ts';
import { type Desk, type DeskOptions, openDesk } from './desk.ts';
import { describeRequest } from './wording.ts';

export interface AttendantOptions extends Omit<DeskOptions, 'note' | 'onUnanswered'> {
  scrub(text: string): string;
  /** Stops the clock of the attempt or task until the returned function is called. */
  hold(): () => void;
  onUnanswered?(): void;
}

export interface Ending {
  kind: 'done' | 'blocked';
  text: string;
}

const HEADINGS = { progress: 'Progress', done: 'Done', blocked: 'Blocked' };

/** What the turns of cards and of tasks have in common: reports, and waits for a person. */
export class Attendant {
  readonly desk: Desk;
  /** The agent's last report of how it ended. */
  ending: Ending | undefined;
  /** Set when the run starts, which is before it can call anything. */
  live: LiveRun | undefined;
  readonly #scrub: AttendantOptions['scrub'];
  readonly #parking = new AbortController();
  #holds: ((() => void) | undefined)[] = [];

  constructor(options: AttendantOptions) {
    this.#scrub = options.scrub;
    this.desk = openDesk({
      ...options,
      note: (text) => this.live?.note(text),
      onWaiting: (waiting) => {
        for (const end of this.#holds) end?.();
        this.#holds = waiting ? [options.hold(), this.live?.hold()] : [];
        options.onWaiting(waiting);
      },
      onUnanswered: (request) => {
        options.onUnanswered?.();
        this.#parking.abort({ kind: 'needs-input', reason: describeRequest(request) });
      },
    });
  }

  /** Aborts, with an Outcome, when a question goes unanswered. */
  get parked(): AbortSignal {
    return this.#parking.signal;
  }

  get isWaiting(): boolean {
    return this.#holds.length > 0;
  }

  /** Records a report, and returns its text without secrets. */
  hear(kind: keyof typeof HEADINGS, said: string): string {
    const text = this.#scrub(said).trim();
    this.live?.note(`${HEADINGS[kind]}: ${text}`);
    if (kind !== 'progress') this.ending = { kind, text };
    return text;
  }
}
