// Request validation as the board does it: no coercion, unknown fields ignored, and 400 with the fields at fault.
import { z } from 'zod';
import { Refusal } from './http-board-state.js';

export const text = z.string().trim().min(1);
export const string = z.string().trim();
export const int = (least, most = Number.MAX_SAFE_INTEGER) => z.int().min(least).max(most);
export const sha = z.string().regex(/^[0-9a-f]{4,64}$/i);
export const optional = (schema) => schema.nullish().transform((value) => value ?? undefined);
/** Blank is stored as absent. */
export const note = optional(string).transform((value) => value || undefined);
export const mode = optional(z.enum(['implement', 'review']));
export const verdict = z.enum(['approve', 'rework', 'needs_input', 'failed', 'released']);
export const lease = optional(int(30, 86_400));

export function parse(body, shape) {
  const result = z.object(shape).safeParse(body);
  if (result.success) return result.data;
  const details = { formErrors: [], fieldErrors: {} };
  for (const { path, message } of result.error.issues) {
    if (path.length === 0) details.formErrors.push(message);
    else details.fieldErrors[path.join('.')] = [message];
  }
  throw new Refusal(400, 'Validation failed', details);
}
