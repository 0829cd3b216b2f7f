import type { Socket } from 'node:net';
import { UserError } from '../../errors.ts';
import type { Frame } from './protocol.ts';

const NEWLINE = 10;

/** A client's connection. Nothing is read until it is asked for, so a flood waits in the client. */
export class Wire {
  readonly #chunks: AsyncIterator<Buffer>;
  readonly #closing = new AbortController();
  #rest: Buffer = Buffer.alloc(0);

  constructor(readonly socket: Socket) {
    this.#chunks = socket[Symbol.asyncIterator]();
    if (socket.destroyed) this.#closing.abort();
    socket.once('close', () => this.#closing.abort());
  }

  get closed(): AbortSignal {
    return this.#closing.signal;
  }

  /** The next line with its newline, or undefined once the client has gone. */
  async line(longest: number): Promise<Buffer | undefined> {
    const parts: Buffer[] = [];
    for (let size = 0; !this.socket.destroyed; ) {
      const end = this.#rest.indexOf(NEWLINE) + 1;
      const part = this.#rest.subarray(0, end || undefined);
      this.#rest = this.#rest.subarray(part.length);
      parts.push(part);
      size += part.length;
      if (size > longest) throw new UserError(`The request is over ${longest / 2 ** 20} MB. Shorten it.`);
      if (end) return Buffer.concat(parts);
      const { value, done } = await this.#chunks.next();
      if (done) break;
      this.#rest = value;
    }
    return undefined;
  }

  /** Resolves once the client has taken what was written, or has gone. */
  drained(): Promise<void> {
    const { socket } = this;
    return new Promise((resolve) => {
      if (!socket.writableNeedDrain) return resolve();
      const settle = (): void => {
        socket.off('drain', settle).off('close', settle);
        resolve();
      };
      socket.on('drain', settle).on('close', settle);
    });
  }

  write(data: string | Buffer): void {
    if (this.socket.writable) this.socket.write(data);
  }

  send(frame: Frame): Promise<void> {
    this.write(`${JSON.stringify(frame)}\n`);
    return this.drained();
  }
}
