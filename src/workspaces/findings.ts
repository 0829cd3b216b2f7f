import { closeSync, createReadStream, openSync, readSync } from 'node:fs';
import type { Pack } from '../git/import.ts';
import { oneLine } from '../text/plain.ts';

/** What the save script found. A run could have shaped any of it, so only object ids and plain text get through. */
export interface Findings {
  tip: string;
  rescues: { object: string; label: string }[];
  /** Why a person should look. */
  troubles: string[];
  notes: string[];
  /** Some work is in no commit, so the workspace and the private directory must stay as they are. */
  keep: boolean;
  /** The files belong to a rescue commit rather than to the tip. */
  aside: boolean;
  /** There are new Git LFS objects. */
  lfs: boolean;
  pack: Pack;
}

const LONGEST_FINDINGS = 256 * 1024;
const PACK_HEADER = 12;
const OBJECT = /^([0-9a-f]{40}|[0-9a-f]{64})$/;

export function readFindings(file: string): Findings {
  const start = Buffer.allocUnsafe(LONGEST_FINDINGS);
  const descriptor = openSync(file, 'r');
  const bytes = start.subarray(0, readSync(descriptor, start));
  closeSync(descriptor);
  const end = bytes.indexOf('\n\nPACK');
  if (end < 0 || bytes.length < end + 2 + PACK_HEADER) throw new Error('no pack was written');

  const lines = bytes.toString('utf8', 0, end).split('\n');
  const said = (word: string): string[] =>
    lines.flatMap((line) => (line.startsWith(`${word} `) ? oneLine(line.slice(word.length), 300) : []));
  const [tip = ''] = said('tip');
  const rescues = [...new Set(said('rescue'))].map((line) => {
    const [object = '', label = ''] = line.split(' ');
    return { object, label: label.replace(/[^\w-]+/g, '-').slice(0, 60) };
  });
  if (![tip, ...rescues.map(({ object }) => object)].every((object) => OBJECT.test(object))) {
    throw new Error('a commit was not named by its id');
  }
  return {
    tip,
    rescues,
    troubles: [...said('trouble'), ...said('keep')],
    notes: said('note'),
    keep: said('keep').length > 0,
    lfs: lines.includes('lfs'),
    aside: lines.includes('aside'),
    pack: { objects: bytes.readUInt32BE(end + 2 + 8), read: () => createReadStream(file, { start: end + 2 }) },
  };
}
