import type { Readable } from 'node:stream';

const LONGEST_LINE = 8 * 1024 * 1024;
// A cut line is of no use as an event, and its start shows what it was.
const KEPT_OF_CUT_LINE = 64 * 1024;
const FLOOD = 1024 * 1024;
const NEWLINE = 10;

/**
 * Hands over a stream as text, one or more whole lines at a time, without the final newline.
 * Of a line past `longest` bytes only the start is kept. Resolves when the stream closes.
 */
export function readLines(stream: Readable, onLines: (text: string) => void, longest = LONGEST_LINE): Promise<void> {
  let pending: Buffer[] = [];
  let size = 0;
  let total = 0;

  function hold(part: Buffer): void {
    if (size < longest && part.length > 0) pending.push(part.subarray(0, longest - size));
    size += part.length;
  }

  function release(): void {
    const kept = size > longest ? Math.min(longest, KEPT_OF_CUT_LINE) : size;
    const line = Buffer.concat(pending, kept).toString();
    const cut = size > kept ? ` [${size - kept} more bytes of this line were cut]` : '';
    pending = [];
    size = 0;
    onLines(line + cut);
  }

  stream.on('data', (chunk: Buffer) => {
    if (total < FLOOD && total + chunk.length >= FLOOD) void keepHeapSmall();
    total += chunk.length;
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

// Under a flood V8 would grow its young generation by 30 MB. Not done at start, since a changed flag voids cached bytecode.
async function keepHeapSmall(): Promise<void> {
  (await import('node:v8')).setFlagsFromString('--semi-space-growth-factor=1');
}
