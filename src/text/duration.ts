const UNIT_MS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000 } as const;
const PART = /(\d+(?:\.\d+)?)\s*(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])\s*/gy;

/** Node's timers fire at once when asked to wait longer than about 24.8 days. */
export const LONGEST_DURATION_MS = 24 * UNIT_MS.d;

/** Milliseconds in `90`, `2m`, `1.5h`, `1h30m` or `2 days 17 hours`; undefined for anything else. */
export function parseDuration(input: string): number | undefined {
  const text = input
    .trim()
    .toLowerCase()
    .replace(/^\d+(\.\d+)?$/, '$&s');
  const parts = [...text.matchAll(PART)];
  if (parts.length === 0 || parts.map(([whole]) => whole).join('') !== text) return undefined;
  const unitOf = (word = ''): number => UNIT_MS[word[0] as keyof typeof UNIT_MS];
  return Math.round(parts.reduce((sum, [, amount, unit]) => sum + Number(amount) * unitOf(unit), 0));
}

/** `1h 30m`, `45s`, `0.4s`. */
export function formatDuration(ms: number): string {
  if (ms < 950) return `${Math.round(Math.max(ms, 0) / 100) / 10}s`;
  let rest = Math.round(ms / 1000) * 1000;
  const parts = Object.entries(UNIT_MS).flatMap(([unit, size]) => {
    const amount = Math.floor(rest / size);
    rest -= amount * size;
    return amount > 0 ? [`${amount}${unit}`] : [];
  });
  return parts.join(' ');
}
