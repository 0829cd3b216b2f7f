import { type Heartbeat, type Instruction, isBoardError } from '../board/board.ts';
import type { Step } from './events.ts';
import { LeaseGuard, leaseMarginMs, type Moment, now } from './lease.ts';
import type { Outcome } from './outcome.ts';
import type { Shift } from './shift.ts';

const WORKING_BEAT_MS = 3000;
// Each slot's ending rings all the others, so the more slots there are, the more rings one beat answers.
const RING_DELAY_MS_PER_SLOT = 20;

export interface PresenceHandlers {
  /** The board has ended this worker. */
  onDismissed(outcome: Outcome): void;
  /** The board's pause has come or gone. */
  onPauseChange(): void;
}

interface Held {
  taskId: string;
  guard: LeaseGuard;
  interrupt(outcome: Outcome): void;
}

/** A registered worker's heartbeat. It runs on its own timer, so no step of an attempt can starve it. */
export class Presence {
  /** Why the board has paused the project, while it has. */
  pausedBecause: string | undefined;
  readonly #shift: Shift;
  readonly #id: string;
  readonly #handlers: PresenceHandlers;
  readonly #stopListening: () => void;
  #idleBeatMs: number;
  #state: Heartbeat = { status: 'idle' };
  #held: Held | undefined;
  #timer: NodeJS.Timeout | undefined;
  #rung: NodeJS.Timeout | undefined;
  #inFlight = 0;
  #owed = false;
  #quietUntil = 0;
  #closed = false;

  constructor(shift: Shift, registered: { id: string; heartbeatSeconds: number }, handlers: PresenceHandlers) {
    this.#shift = shift;
    this.#id = registered.id;
    this.#idleBeatMs = registered.heartbeatSeconds * 1000;
    this.#handlers = handlers;
    this.#stopListening = shift.owner.onRing(() => this.#answerRing());
    this.#schedule();
  }

  rest(status: 'idle' | 'paused', statusReason?: string): void {
    this.#held?.guard.close();
    this.#held = undefined;
    this.#show({ status, statusReason });
  }

  /** From now on a cancel, or a lease that is nearly out, calls `interrupt`. */
  hold(taskId: string, claimedAt: Moment, interrupt: (outcome: Outcome) => void): void {
    const { options, config } = this.#shift;
    const usableMs = options.leaseSeconds * 1000 - leaseMarginMs(options.leaseSeconds, config.sessionExitSeconds);
    const reason = 'The lease nearly ran out, as the board was away or this machine slept. The work is kept.';
    this.#held?.guard.close();
    const guard = new LeaseGuard(claimedAt, usableMs, () => interrupt({ kind: 'lease-out', reason }));
    this.#held = { taskId, guard, interrupt };
  }

  step(step: Step): void {
    this.#show({ status: 'working', task: this.#held?.taskId, step });
  }

  /** Adds to the step what the agent is doing, until the next step. */
  remark(statusReason: string | undefined, atOnce: boolean): void {
    if (this.#state.status !== 'working') return;
    this.#state = { ...this.#state, statusReason };
    if (atOnce) this.beatSoon();
  }

  close(): void {
    this.#closed = true;
    this.#held?.guard.close();
    this.#stopListening();
    clearTimeout(this.#timer);
    clearTimeout(this.#rung);
  }

  #answerRing(): void {
    const beat = (): void => {
      this.#rung = undefined;
      this.beatSoon();
    };
    this.#rung ??= setTimeout(beat, (this.#shift.options.jobs - 1) * RING_DELAY_MS_PER_SLOT);
  }

  #show(state: Heartbeat): void {
    if (JSON.stringify(state) === JSON.stringify(this.#state)) return;
    this.#state = state;
    this.beatSoon();
  }

  // One at a time, so that the board sees the steps in order. Only the timer overtakes a request that hangs.
  beatSoon(): void {
    if (this.#inFlight > 0) this.#owed = true;
    else void this.#beat();
  }

  #schedule(): void {
    clearTimeout(this.#timer);
    const everyMs = Math.min(this.#idleBeatMs, this.#held ? WORKING_BEAT_MS : Number.POSITIVE_INFINITY);
    this.#timer = setTimeout(() => void this.#beat(), everyMs);
  }

  async #beat(): Promise<void> {
    if (this.#closed) return;
    this.#schedule();
    if (Date.now() < this.#quietUntil) return;
    const { board, options } = this.#shift;
    // The reply is about the claim that was held when it was asked for, which may be over by then.
    const held = this.#state.task === this.#held?.taskId ? this.#held : undefined;
    const sent = now();
    this.#inFlight++;
    this.#owed = false;
    try {
      const reply = await board.heartbeat(this.#id, { ...this.#state, leaseSeconds: options.leaseSeconds });
      this.#idleBeatMs = reply.heartbeatSeconds * 1000;
      held?.guard.renew(sent);
      if (!this.#closed) this.#obey(reply.instructions, held);
    } catch (error) {
      if (isBoardError(error, 'not-found', 'conflict', 'unauthorized', 'forbidden') && !this.#closed) {
        this.#handlers.onDismissed({
          // A claim outlasts its token, and is ours to end. It may have passed to whoever took our registration.
          kind: isBoardError(error, 'unauthorized', 'forbidden') ? 'locked-out' : 'disowned',
          reason: `The board no longer accepts this worker: ${error.message}`,
        });
      }
      // Any other failure is an outage, which the lease guard watches.
      if (isBoardError(error, 'unavailable')) this.#quietUntil = Date.now() + (error.retryAfterMs ?? 0);
    } finally {
      if (--this.#inFlight === 0 && this.#owed) void this.#beat();
    }
  }

  #obey(instructions: Instruction[], held: Held | undefined): void {
    const reasonOf = (type: Instruction['type']): string | undefined =>
      instructions.find((instruction) => instruction.type === type)?.reason;
    const [pause, stop, cancel] = [reasonOf('pause'), reasonOf('stop'), reasonOf('cancel')];
    if (cancel !== undefined) held?.interrupt({ kind: 'cancelled', reason: cancel });
    if (stop !== undefined) this.#handlers.onDismissed({ kind: 'stopped', reason: stop });
    if (pause === this.pausedBecause) return;
    this.pausedBecause = pause;
    this.#handlers.onPauseChange();
  }
}
