// The kinds of value that settings take. YAML hands every scalar over as it was spelled, and these give it meaning.
import * as z from 'zod/mini';
import { formatDuration, parseDuration } from '../text/duration.ts';

export type Value<Result> = z.ZodMiniType<Result>;

/** `read` returns undefined for a spelling that it refuses, and `fix` then tells the user what to write. */
export function scalar<Result>(fix: string, read: (text: string) => Result | undefined): Value<Result> {
  return z.transform((input, context) => {
    const result = typeof input === 'string' && !input.includes('\0') ? read(input) : undefined;
    if (result !== undefined) return result;
    context.issues.push({ code: 'custom', input, message: fix });
    return z.NEVER;
  });
}

export function matching(pattern: RegExp, fix: string): Value<string> {
  return scalar(fix, (text) => (pattern.test(text.trim()) ? text.trim() : undefined));
}

export function choice<const Choice extends string>(choices: readonly Choice[]): Value<Choice> {
  return scalar(`Use one of: ${choices.join(', ')}.`, (text) =>
    choices.find((name) => name === text.trim().toLowerCase()),
  );
}

export function readBoolean(text: string): boolean | undefined {
  if (/^(true|yes|on|y|1)$/i.test(text.trim())) return true;
  return /^(false|no|off|n|0)$/i.test(text.trim()) ? false : undefined;
}

export function wholeNumber(least: number, most: number): Value<number> {
  return scalar(`Use a whole number from ${least} to ${most}, in digits alone.`, (text) =>
    /^\s*\d+\s*$/.test(text) && Number(text) >= least && Number(text) <= most ? Number(text) : undefined,
  );
}

export function seconds(most: number): Value<number> {
  return scalar(
    `Use seconds or a duration, such as 0.5, 30 or 20m, from 0 to ${formatDuration(most * 1000)}.`,
    (text) => {
      const ms = parseDuration(text.replace(/^\s*\./, '0.'));
      return ms !== undefined && ms <= most * 1000 ? ms / 1000 : undefined;
    },
  );
}

/** A list, whose brackets may be left out. Commas then part its items, unless they are `whole` lines such as commands. */
export function list<Item>(item: Value<Item>, { whole = false } = {}): Value<Item[]> {
  const items = z.array(item, 'Write a list, each item on its own line after "- ".');
  return z.pipe(
    z.transform((input) => (typeof input !== 'string' ? input : whole ? [input] : input.split(/, +/))),
    items as Value<Item[]>,
  );
}

/** A program and its arguments. One line is split at spaces only where a shell would do nothing more. */
export function words(): Value<string[]> {
  const fix = 'Write the program and its arguments as a list, such as [sh, -c, "first && second"].';
  const items = z.array(scalar(fix, String), fix).check(z.refine((all) => Boolean(all[0]?.trim()), fix));
  return z.pipe(
    z.transform((input) =>
      typeof input === 'string' && /^[\p{L}\p{N} _./:=@+,~-]+$/u.test(input) ? input.trim().split(/ +/) : input,
    ),
    items as Value<string[]>,
  );
}

export function variables(value: Value<string> = anyValue()): Value<Record<string, string>> {
  return z.record(
    z.string().check(z.regex(/^[a-z_]\w*$/i)),
    value,
    'Write each variable on its own line as NAME: value, with only letters, digits and _ in the name.',
  );
}

function anyValue(): Value<string> {
  return scalar('Give the variable a value, in quotes if it has brackets. For an empty one, write "".', String);
}
