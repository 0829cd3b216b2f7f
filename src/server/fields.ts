// The kinds of field that requests have.
import { z } from 'zod';
import { cleanText } from '../board/clean.ts';
import { COLUMNS } from '../board/records.ts';

export const untrimmed = z.string().overwrite(cleanText);
export const string = untrimmed.trim();
export const text = string.min(1, 'Must not be blank');
/** A blank one counts as absent. */
export const note = optional(string).transform((value) => value || undefined);
export const list = z.array(string).transform((values) => [...new Set(values.filter(Boolean))]);
export const sha = z.string().regex(/^[0-9a-f]{4,64}$/i, 'Must be 4 to 64 hex digits');
export const moment = z.iso.datetime({ offset: true }).transform((value) => new Date(value).toISOString());
export const cursor = z.string().regex(/^\d{1,9}-\d{1,15}$/, 'Must be a cursor from an earlier reply');
export const column = z.enum(COLUMNS);
export const mode = z.enum(['implement', 'review']);
export const verdict = z.enum(['approve', 'rework', 'needs_input', 'failed', 'released']);
export const leaseSeconds = optional(int(30, 86_400));
export const expectedUpdatedAt = optional(moment);

/** Null counts as absent. */
export function optional<Value>(schema: z.ZodType<Value>): z.ZodType<Value | undefined> {
  return schema.nullish().transform((value) => value ?? undefined);
}

export function int(least: number, most: number): z.ZodInt {
  return z.int().min(least).max(most);
}

export function intInQuery(least: number, most: number): z.ZodType<number> {
  return z.string().regex(/^\d+$/, 'Must be a whole number').transform(Number).pipe(int(least, most));
}

/** The query that the lists of tasks and of cards share. */
export const FILTER = {
  projectId: optional(text),
  assignee: optional(list).transform((names) => (names?.length ? names : undefined)),
  unassigned: optional(z.stringbool()),
  updatedSince: optional(moment),
};
