// Uncommitted work on its way from one checkout to another. The board is told no path and no remote.
import { createHash } from 'node:crypto';
import { oneLine } from '../text/plain.ts';
import { BoardError } from './board.ts';

export const MOST_PATCH_BYTES = 32 * 2 ** 20;
export const PATCH_LIMIT = '32 MiB';
/** A part fits in one request, in base64. */
export const PART_BYTES = 2 ** 20;

export interface HandoffFields {
  branch: string;
  /** The pushed commit that the patch applies to, and the tree that it then gives. */
  head: string;
  tree: string;
  files: number;
  machine: string;
}

export interface Handoff extends HandoffFields {
  id: string;
  projectId: string;
  bytes: number;
  sha256: string;
  createdAt: string;
  /** When the board had all of the patch, and had checked it. */
  storedAt?: string;
  receivedAt?: string;
  receivedBy?: string;
}

/** One project's hand-offs. */
export interface Handoffs {
  /** Newest first. */
  list(): Promise<Handoff[]>;
  /** Storing the same work again adds nothing. */
  store(fields: HandoffFields, patch: Buffer): Promise<Handoff>;
  read(handoff: Handoff): Promise<Buffer>;
  markReceived(id: string, machine: string): Promise<void>;
  remove(id: string): Promise<void>;
}

export function checksumOf(patch: Buffer): string {
  return createHash('sha256').update(patch).digest('hex');
}

export function partNumbers(bytes: number): number[] {
  return Array.from({ length: Math.ceil(bytes / PART_BYTES) }, (_, number) => number);
}

export function partOf(patch: Buffer, number: number): string {
  return patch.subarray(number * PART_BYTES, (number + 1) * PART_BYTES).toString('base64');
}

/** By its id, else the only one that waits: on the branch of that name, or at all. */
export function pickHandoff(all: Handoff[], wanted: string | undefined): Handoff {
  const named = all.find(({ id }) => id === wanted);
  const waiting = all.filter(({ receivedAt, branch }) => !receivedAt && (wanted === undefined || branch === wanted));
  const [only, second] = named ? [named] : waiting;
  if (only && !second) return only;
  if (!only) {
    const which = wanted === undefined ? '' : ` "${oneLine(wanted)}"`;
    throw new BoardError('not-found', `No hand-off${which} waits in this project. See: vp workspace handoffs`);
  }
  const lines = waiting.map(({ id, branch, machine, createdAt }) =>
    oneLine(`${id} ${branch}, from ${machine}, ${createdAt}`),
  );
  throw new BoardError('invalid', `Several hand-offs wait. Name one with --handoff ID:\n${lines.join('\n')}`);
}
