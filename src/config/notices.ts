import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Paths } from './paths.ts';

/** The notices not given before, so that cron does not mail the same one every night. */
export function takeUnseen(paths: Paths, notices: string[]): string[] {
  if (notices.length === 0) return [];
  const record = join(paths.state, 'notices-given');
  const seen = existsSync(record) ? readFileSync(record, 'utf8') : '';
  const lineOf = (notice: string): string => `${JSON.stringify(notice)}\n`;
  const unseen = notices.filter((notice) => !seen.includes(lineOf(notice)));
  mkdirSync(paths.state, { recursive: true, mode: 0o700 });
  appendFileSync(record, unseen.map(lineOf).join(''));
  return unseen;
}
