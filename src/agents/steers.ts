import type { Steered } from './agent.ts';

/** The messages that were sent into a turn, until the agent's own receipt shows that it read them. */
export class Steers {
  readonly #unread = new Map<string, (fate: Steered) => void>();
  #closed = false;

  /** `signal` is aborted when the run is over, even if its output could not be read to the end. */
  constructor(signal: AbortSignal) {
    signal.addEventListener('abort', () => this.close('unknown'));
  }

  get waiting(): boolean {
    return this.#unread.size > 0;
  }

  add(send: (id: string) => void): Promise<Steered> {
    if (this.#closed) return Promise.resolve('refused');
    const id = crypto.randomUUID();
    return new Promise((resolve) => {
      this.#unread.set(id, resolve);
      send(id);
    });
  }

  settle(id: string, fate: Steered): void {
    this.#unread.get(id)?.(fate);
    this.#unread.delete(id);
  }

  close(fate: Steered = 'refused'): void {
    this.#closed = true;
    for (const id of this.#unread.keys()) this.settle(id, fate);
  }
}
