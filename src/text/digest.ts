import { createHash } from 'node:crypto';

/** A short, stable name for some values, safe in a file name. */
export function digest(...values: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(values)).digest('hex').slice(0, 16);
}
