import { randomBytes } from 'node:crypto';
import type { Outcome } from '../outcome.ts';

const KINDS = { approve: 'approved', rework: 'rework', question: 'needs-input' } as const;

/** What a verdict's line starts with. It is new for each review, so no card and no repository can hold it. */
export function newMark(): string {
  return `VERDICT-${randomBytes(4).toString('hex')}`;
}

/** The verdict in a reviewer's last words, if they hold exactly one, with the explanation that it needs. */
export function verdictIn(message: string, mark: string): Outcome | undefined {
  const lines = message.split('\n');
  const words = lines
    .filter((line) => line.includes(mark))
    // Models dress such a line up as a heading, or in bold.
    .map((line) =>
      line
        .replace(/[#*_`.\s]/g, '')
        .toLowerCase()
        .replace(`${mark.toLowerCase()}:`, ''),
    );
  const [word = ''] = words;
  if (!Object.hasOwn(KINDS, word) || words.some((other) => other !== word)) return undefined;
  const reason = lines
    .filter((line) => !line.includes(mark))
    .join('\n')
    .trim();
  if (!reason && word !== 'approve') return undefined;
  return { kind: KINDS[word as keyof typeof KINDS], reason: reason || 'No remarks.' };
}
