import { BoardError } from '../board.ts';

/** A path with its references percent-encoded: api`/ideas/${task}`. */
export function api(parts: TemplateStringsArray, ...references: string[]): string {
  return `/api${String.raw(parts, ...references.map(segment))}`;
}

export function query(values: Record<string, string | undefined>): string {
  const given = Object.entries(values).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return `?${new URLSearchParams(given)}`;
}

function segment(reference: string): string {
  // Even when encoded, these would lead to another route.
  if (/^\.{0,2}$/.test(reference.trim()))
    throw new BoardError('not-found', `"${reference}" names nothing on the board.`);
  return encodeURIComponent(reference.trim());
}
