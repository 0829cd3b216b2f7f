import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { DROPPED_MIDDLE, partFile, partsIn } from './transcript.ts';

const MOST_BYTES = 256 * 1024;

export interface Window {
  text: string;
  /** `PART-OFFSET`: where the next window starts. */
  cursor: string;
  /** Nothing more has been written so far. */
  atEnd: boolean;
}

/** A bounded stretch of a transcript, in whole characters: from a cursor or, with none, the last one. */
export function readWindow(folder: string, cursor?: string): Window {
  const parts = partsIn(folder).map((part) => ({
    part,
    size: statSync(partFile(folder, part), { throwIfNoEntry: false })?.size ?? 0,
  }));
  let [at = 0, offset = 0] = cursor?.split('-').map(Number) ?? startOfLast(parts);
  let room = MOST_BYTES;
  let text = '';
  for (const { part, size } of parts.filter(({ part }) => part >= at)) {
    if (part > at) {
      if (part > at + 1 || !parts.some(({ part }) => part === at)) text += DROPPED_MIDDLE;
      [at, offset] = [part, 0];
    }
    const wanted = Math.max(Math.min(size - offset, room), 0);
    const { bytes, end } = readCharacters(partFile(folder, part), offset, wanted);
    text += bytes.toString();
    room -= wanted;
    offset = end;
    if (end < size) return { text, cursor: `${at}-${offset}`, atEnd: false };
  }
  return { text, cursor: `${at}-${offset}`, atEnd: true };
}

function startOfLast(parts: { part: number; size: number }[]): number[] {
  let room = MOST_BYTES;
  for (const { part, size } of parts.toReversed()) {
    if (size >= room) return [part, size - room];
    room -= size;
  }
  return [0, 0];
}

/** The characters that begin within the stretch. */
function readCharacters(file: string, offset: number, length: number): { bytes: Buffer; end: number } {
  const buffer = Buffer.alloc(length + 3);
  const descriptor = openSync(file, 'r');
  try {
    readSync(descriptor, buffer, 0, buffer.length, offset);
  } finally {
    closeSync(descriptor);
  }
  const boundary = (index: number): number => (((buffer[index] ?? 0) & 0xc0) === 0x80 ? boundary(index + 1) : index);
  return { bytes: buffer.subarray(boundary(0), boundary(length)), end: offset + boundary(length) };
}
