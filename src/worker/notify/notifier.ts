import { messageOf } from '../../errors.ts';
import { Latch } from '../../store/latch.ts';
import { type Memory, memory } from '../../store/memory.ts';
import { oneLine } from '../../text/plain.ts';
import { scrubber } from '../../text/redact.ts';
import type { WorkerEvent } from '../events.ts';
import type { Shift } from '../shift.ts';
import { type News, newsIn } from './news.ts';

export type Notice = News & { worker: string; project: string; time: string };

type Notifying = Pick<Shift, 'config' | 'store' | 'seat' | 'name' | 'emit'> & { project: { key: string } };

const TIME_LIMIT_MS = 10_000;
const LAST_WORDS_MS = 5000;

/** Tells a person of the events that want one. No card waits for it, or fails because of it. */
export class Notifier {
  readonly #shift: Notifying;
  readonly #toldPause: Memory<string>;
  readonly #sending = new Set<Promise<void>>();
  readonly #closed = new AbortController();

  constructor(shift: Notifying) {
    this.#shift = shift;
    this.#toldPause = memory(shift.store, 'told-pause', shift.seat);
  }

  hear(event: WorkerEvent): void {
    const { command, webhook } = this.#shift.config.notify;
    if (!(command || webhook) || !['ended', 'paused', 'asked'].includes(event.type)) return;
    const sending = this.#tell(event)
      .catch((error: unknown) => this.#complain('notify', messageOf(error)))
      .finally(() => this.#sending.delete(sending));
    this.#sending.add(sending);
  }

  /** Gives what is under way a moment to end. */
  async close(): Promise<void> {
    const done = new Latch();
    void Promise.all(this.#sending).then(done.set);
    await done.wait(LAST_WORDS_MS);
    this.#closed.abort();
    await Promise.all(this.#sending);
  }

  async #tell(event: WorkerEvent): Promise<void> {
    const { config, name, project } = this.#shift;
    const news = newsIn(event, this.#toldPause);
    if (!news) return;
    const notice = { ...news, worker: name, project: project.key, time: new Date().toISOString() };
    // Held by name below, since a combined signal does not keep it from being collected.
    const limit = AbortSignal.timeout(TIME_LIMIT_MS);
    const signal = AbortSignal.any([limit, this.#closed.signal]);
    const failed = (setting: string) => (error: unknown) =>
      this.#complain(setting, limit.aborted || signal.aborted ? 'it took too long' : messageOf(error));
    const { command, webhook } = config.notify;
    await Promise.all([
      command &&
        import('./command.ts')
          .then(({ runCommand }) => runCommand(command, notice, config, signal))
          .catch(failed('notify.command')),
      webhook &&
        import('./webhook.ts').then(({ post }) => post(webhook, notice, signal)).catch(failed('notify.webhook')),
    ]);
  }

  #complain(setting: string, why: string): void {
    const { config, emit } = this.#shift;
    const scrub = scrubber([config.notify.webhook ?? '', config.board.token ?? '']);
    emit({ type: 'notice', text: `${setting} failed: ${oneLine(scrub(why), 300)}` });
  }
}
