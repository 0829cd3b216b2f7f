import type { Readable } from 'node:stream';

export const LONGEST_LINE = 8 * 1024 * 1024;
const NEWLINE = 10;

/**
 * Hands over a stream as text, one or more whole lines at a time, without the final newline.
 * The rest of a line past `longest` bytes is dropped. Resolves when the stream closes.
 */
export function readLines(stream: Readable, onLines: (text: string) => void, longest = LONGEST_LINE): Promise<void> {
  let pending: Buffer[] = [];
  let size = 0;

  function hold(part: Buffer): void {
    if (size < longest && part.length > 0) pending.push(part.subarray(0, longest - size));
    size += part.length;
  }

  function release(): void {
    const line = Buffer.concat(pending).toString();
    const cut = size > longest ? ` [${size - longest} more bytes of this line were cut]` : '';
    pending = [];
    size = 0;
    onLines(line + cut);
  }

  stream.on('data', (chunk: Buffer) => {
    const first = chunk.indexOf(NEWLINE);
    if (first < 0) return hold(chunk);
    const last = chunk.lastIndexOf(NEWLINE);
    hold(chunk.subarray(0, first));
    release();
    if (last > first) onLines(chunk.toString('utf8', first + 1, last));
    hold(chunk.subarray(last + 1));
  });
  return new Promise((resolve) => {
    stream.on('error', () => {});
    stream.once('close', () => {
      if (size > 0) release();
      resolve();
    });
  });
}
