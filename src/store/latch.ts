/** A wake-up call that is not missed when it comes just before the wait. */
export class Latch {
  #set = false;
  #wake: (() => void) | undefined;

  readonly set = (): void => {
    this.#set = true;
    this.#wake?.();
  };

  /** Returns once `set` was called since the last wait, or the time is up, or the signal aborts. */
  async wait(ms: number = Number.POSITIVE_INFINITY, signal?: AbortSignal): Promise<void> {
    if (!this.#set && !signal?.aborted) {
      const timer = setTimeout(this.set, Math.min(ms, 2 ** 31 - 1));
      signal?.addEventListener('abort', this.set);
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
      signal?.removeEventListener('abort', this.set);
      clearTimeout(timer);
    }
    this.#set = false;
  }
}
