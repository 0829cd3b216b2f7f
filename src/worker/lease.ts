/** Both clocks, since one stands still while the machine sleeps and the other can be set back. */
export interface Moment {
  wall: number;
  steady: number;
}

export function now(): Moment {
  return { wall: Date.now(), steady: performance.now() };
}

/** How long before its lease ends a run must be told to stop, to be dead in time. */
export function leaseMarginMs(leaseSeconds: number, sessionExitSeconds: number): number {
  return Math.max(leaseSeconds / 10, sessionExitSeconds + 5) * 1000;
}

/** Calls `onShort` when a lease has gone unrenewed for `usableMs`. */
export class LeaseGuard {
  #renewed: Moment;
  readonly #timer: NodeJS.Timeout;

  constructor(since: Moment, usableMs: number, onShort: () => void) {
    this.#renewed = since;
    const check = (): void => {
      const { wall, steady } = now();
      if (Math.max(wall - this.#renewed.wall, steady - this.#renewed.steady) >= usableMs) onShort();
    };
    // Nothing announces the end of a sleep, and a long timer would not count it.
    this.#timer = setInterval(check, 500);
    // The claim's own reply may have been that slow.
    check();
  }

  /** `sent` is when the renewing request left, since the board's own moment is no earlier. */
  renew(sent: Moment): void {
    if (sent.steady > this.#renewed.steady) this.#renewed = sent;
  }

  close(): void {
    clearInterval(this.#timer);
  }
}
