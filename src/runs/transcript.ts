import { closeSync, fstatSync, mkdirSync, openSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Store } from '../store/store.ts';
import { plain } from '../text/plain.ts';

// A transcript is a folder of numbered parts that only ever grow, so it can be followed. The first part and the
// last two are kept, which caps it without rewriting anything.
const PARTS_KEPT = 3;

export const DROPPED_MIDDLE = '\n[… the middle of this transcript was dropped to keep it small …]\n';

export function transcriptFolder(store: Store, runId: string): string {
  return join(store.directory, 'logs', runId);
}

export function partFile(folder: string, part: number): string {
  return join(folder, `${part}.log`);
}

/** In order. */
export function partsIn(folder: string): number[] {
  return readdirSync(folder)
    .map((name) => Number.parseInt(name, 10))
    .sort((a, b) => a - b);
}

/** Adds a line of ours to the transcript of a run that has no process now. */
export function noteInTranscript(store: Store, runId: string, text: string): void {
  try {
    const transcript = new Transcript(transcriptFolder(store, runId), Number.POSITIVE_INFINITY);
    transcript.write(`[${plain(text)}]\n`);
    transcript.close();
  } catch {
    // As in `write`: a full disk must not lose the run.
  }
}

/** Writes a new transcript, or on at the end of one. */
export class Transcript {
  readonly #folder: string;
  readonly #partBytes: number;
  #part = 0;
  #size = 0;
  #file: number | undefined;

  constructor(folder: string, capBytes: number) {
    this.#folder = folder;
    this.#partBytes = Math.ceil(capBytes / PARTS_KEPT);
    mkdirSync(folder, { recursive: true });
    this.#part = partsIn(folder).at(-1) ?? 0;
    this.#file = openSync(partFile(folder, this.#part), 'a', 0o600);
    this.#size = fstatSync(this.#file).size;
  }

  /** About what it takes on disk. */
  get bytes(): number {
    return Math.min(this.#part, PARTS_KEPT - 1) * this.#partBytes + this.#size;
  }

  /** Writes at once, which holds back a program that prints faster than the disk takes it. */
  write(text: string): void {
    try {
      for (let rest = Buffer.from(text); rest.length > 0; ) {
        if (this.#size >= this.#partBytes) this.#nextPart();
        let end = Math.min(rest.length, this.#partBytes - this.#size);
        // Each part holds whole characters.
        while (((rest[end] ?? 0) & 0xc0) === 0x80) end++;
        if (this.#file !== undefined) writeFileSync(this.#file, rest.subarray(0, end));
        this.#size += end;
        rest = rest.subarray(end);
      }
    } catch {
      // A full disk loses some of the log. It must not lose the run.
    }
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }

  #nextPart(): void {
    this.close();
    this.#part++;
    this.#size = 0;
    if (this.#part >= PARTS_KEPT) rmSync(partFile(this.#folder, this.#part - PARTS_KEPT + 1), { force: true });
    this.#file = openSync(partFile(this.#folder, this.#part), 'a', 0o600);
  }
}
