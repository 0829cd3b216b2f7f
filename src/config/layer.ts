import type * as z from 'zod/mini';
import type { UserError } from '../errors.ts';
import { oneLine } from '../text/plain.ts';
import { listSettings, OUTLINE, type Section } from './outline.ts';
import { isPythonDefault, isPythonKey, restrictsTraffic } from './python-tool.ts';
import { SETTINGS } from './schema.ts';
import { findKey, suggestKey } from './spelling.ts';
import type { KeyPath, YamlFile } from './yaml-file.ts';

export type Values = Record<string, unknown>;

export interface Layer {
  /** Valid settings under their proper keys, without defaults. */
  values: Values;
  /** Keys that mean nothing to us. */
  ignored: string[];
}

/** Checks one config file. `userFile` is given for a repository's file, and is where its refused settings belong. */
export function readLayer(file: YamlFile, userFile?: string): Layer {
  const ignored: string[] = [];
  const spellings = new Map<string, string>();
  const values = readSection(file.content, OUTLINE, []);
  const issue = SETTINGS.safeParse(values, { reportInput: true }).error?.issues[0];
  if (issue) throw errorAt(issue.path as KeyPath, `${describe(issue)}. ${issue.message}`);
  return { values, ignored };

  function readSection(content: unknown, outline: Section, above: string[]): Values {
    const section = content ?? {};
    if (!isMap(section)) {
      const what = nameOf(above) || 'The file';
      throw errorAt(above, `${what} must hold "key: value" lines, with a space after each ":" and no leading "-".`);
    }
    const entries = Object.entries(section).flatMap(([written, value]) => {
      const key = outline.kind === 'named' ? written : findKey(written, Object.keys(outline.keys));
      const inner = outline.kind === 'named' ? outline.entry : key && outline.keys[key];
      if (!key || !inner) return ignore([...above, written], value, outline);
      const path = [...above, key];
      const earlier = spellings.get(path.join('\0'));
      spellings.set(path.join('\0'), written);
      if (earlier) throw errorAt(path, `"${written}" and "${earlier}" are the same setting. Keep one of the two.`);
      if (inner.kind !== 'setting') return [[key, readSection(value, inner, path)]];
      if (isEmpty(value) || isPythonDefault(path, value, section)) return [];
      if (!userFile || inner.about.repository) return [[key, value]];
      throw errorAt(
        path,
        `A repository's config cannot set ${nameOf(path)}, since that could reach this machine, the board or a ` +
          `login. Move it to ${userFile}.`,
      );
    });
    return Object.fromEntries(entries);
  }

  function ignore(path: string[], value: unknown, outline: Section): [] {
    if (path.join('.') === 'proxy' && restrictsTraffic(value)) {
      throw errorAt(
        [...path, 'filter'],
        'proxy.filter restricts traffic, but this vp has no filtering proxy, so agents would reach every host. ' +
          'Set proxy.filter.mode to open to accept that, or give this vp its own VP_CONFIG_DIR.',
      );
    }
    const keys = outline.kind === 'section' ? Object.keys(outline.keys) : [];
    const name = nameOf(path);
    const suggestion = isPythonKey(path) ? undefined : suggestKey(path.at(-1) ?? '', keys);
    if (suggestion) throw errorAt(path, `There is no setting "${name}". ${suggestion}`);
    ignored.push(name);
    return [];
  }

  function errorAt(path: KeyPath, message: string): UserError {
    const written = path.map((key, depth) => spellings.get(path.slice(0, depth + 1).join('\0')) ?? key);
    return file.errorAt(written, message);
  }
}

export function isMap(value: unknown): value is Values {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function isEmpty(value: unknown): boolean {
  return value === null || value === '' || (typeof value === 'object' && Object.keys(value).length === 0);
}

function describe({ code, path, input }: z.core.$ZodIssue): string {
  const name = nameOf(path.filter((key) => typeof key === 'string'));
  const setting = listSettings().find((known) => known.path.every((key, at) => key === '<name>' || key === path[at]));
  const { show = String } = setting?.about ?? {};
  if (code === 'invalid_key') return `${name} is not a valid name`;
  if (input === undefined || input === null) return `${name} needs a value`;
  if (show === 'nothing') return `${name} is not valid`;
  if (typeof input !== 'string') return `${name} cannot be ${Array.isArray(input) ? 'this list' : 'a map'}`;
  return `${name} cannot be "${oneLine(show(input), 120)}"`;
}

/** Only the first word, since a key that lacks its ": " runs on into its value, which may be secret. */
function nameOf(path: string[]): string {
  return oneLine(path.join('.').replace(/[\s:=].*/s, '…'), 80);
}
