import { plain } from './plain.ts';

export type Scrub = (text: string) => string;

/** Makes text plain and hides the secrets in it. Escapes go first, since one could sit inside a secret. */
export function scrubber(secrets: string[]): Scrub {
  const spellings = secrets.flatMap((secret) => [plain(secret), JSON.stringify(secret).slice(1, -1)]);
  const longestFirst = [...new Set(spellings)].filter(Boolean).sort((a, b) => b.length - a.length);
  if (longestFirst.length === 0) return plain;
  const pattern = new RegExp(longestFirst.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'), 'g');
  return (text) => plain(text).replace(pattern, '[redacted]');
}
