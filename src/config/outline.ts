// The schema as a tree of keys, for whatever must know which keys exist.
import type * as z from 'zod/mini';
import { ABOUT, type About, SETTINGS } from './schema.ts';

export type Outline = Section | { kind: 'setting'; about: About };

export type Section =
  | { kind: 'section'; keys: Record<string, Outline> }
  /** A section whose keys are names that the user chooses. */
  | { kind: 'named'; entry: Outline };

export const OUTLINE = outlineOf(SETTINGS) as Section;

/** Every setting, with `<name>` in its path where the user chooses a name. */
export function listSettings(outline: Outline = OUTLINE, path: string[] = []): { path: string[]; about: About }[] {
  if (outline.kind === 'setting') return [{ path, about: outline.about }];
  if (outline.kind === 'named') return listSettings(outline.entry, [...path, '<name>']);
  return Object.entries(outline.keys).flatMap(([key, inner]) => listSettings(inner, [...path, key]));
}

function outlineOf(schema: z.core.$ZodType): Outline {
  const about = ABOUT.get(schema);
  if (about) return { kind: 'setting', about };
  const { def } = (schema as z.ZodMiniPrefault<z.ZodMiniObject | z.ZodMiniRecord>).def.innerType;
  if (def.type === 'record') return { kind: 'named', entry: outlineOf(def.valueType) };
  const keys = Object.entries(def.shape).map(([key, inner]) => [key, outlineOf(inner)]);
  return { kind: 'section', keys: Object.fromEntries(keys) };
}
