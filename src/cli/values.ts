// Parsers for option values. Commander names the flag and the value; these add the fix.
import { InvalidArgumentError, Option } from 'commander';
import { formatDuration, LONGEST_DURATION_MS, parseDuration } from '../text/duration.ts';

/** Milliseconds. */
export function duration(text: string): number {
  const ms = parseDuration(text);
  if (ms && ms <= LONGEST_DURATION_MS) return ms;
  throw new InvalidArgumentError(
    `Use a duration such as 90s, 2m or 1h30m, above zero and at most ${formatDuration(LONGEST_DURATION_MS)}.`,
  );
}

/** Milliseconds, or Infinity for `none`. */
export function durationOrNone(text: string): number {
  return text.trim().toLowerCase() === 'none' ? Number.POSITIVE_INFINITY : duration(text);
}

/** An option that takes a duration, and shows its default as it would be typed. */
export function timed(flags: string, help: string, parse: typeof duration, usual: string): Option {
  return new Option(flags, help).argParser(parse).default(parse(usual), usual);
}

export function wholeNumber(least: number, most: number = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = /^\s*\d+\s*$/.test(text) ? Number(text) : Number.NaN;
    if (value >= least && value <= most) return value;
    const range = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
    throw new InvalidArgumentError(`Use a whole number ${range}.`);
  };
}

export function nonBlank(text: string): string {
  if (text.trim()) return text.trim();
  throw new InvalidArgumentError('It must not be blank.');
}

/** For a flag that may be repeated. */
export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}
