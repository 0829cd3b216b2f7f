import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { pipeline } from 'node:stream/promises';
import chalk, { Chalk } from 'chalk';
import { codeOf } from '../../../errors.ts';
import { diffLines } from '../../../git/diff.ts';
import type { Changes } from '../../../host/handed-over.ts';
import { findProgram } from '../../../sandbox/programs.ts';
import { visible } from '../../../text/plain.ts';

const BATCH = 16_384;

export const isTerminal = Boolean(process.stdout.isTTY) && process.env.TERM !== 'dumb';

export const paint = new Chalk({ level: isTerminal && !process.env.NO_COLOR ? chalk.level : 0 });

const HUNK_COLOURS: Record<string, typeof paint> = { '+': paint.green, '-': paint.red, '@': paint.cyan };

/** A card's patch or its table of files, safe to print, and in colour on a terminal. */
export async function* shownDiff({ repository, range }: Changes, stat = false): AsyncGenerator<string> {
  const width = Math.min(process.stdout.columns || 80, 120) - 2;
  let inHunk = false;
  for await (const raw of diffLines(repository, range, stat ? width : undefined)) {
    const line = visible(raw);
    inHunk = line.startsWith('@@') || (inHunk && !line.startsWith('diff '));
    if (!isTerminal) yield line;
    else yield `${(stat ? colourStat : inHunk ? colourHunk : paint.bold)(line.replace(/\r?\n$/, ''))}\n`;
  }
}

/** Streams text to the user's pager on a terminal, and otherwise to stdout. `aside` gives the screen back after. */
export async function page(lines: AsyncIterable<string>, { aside = false } = {}): Promise<void> {
  const command = isTerminal && (process.env.GIT_PAGER ?? process.env.PAGER ?? (findProgram('less') && 'less'));
  if (!command) return write(lines);
  const env = { ...process.env, LESS: `${process.env.LESS ?? (aside ? '' : '-FX')} -R` };
  const pager = spawn(command, { shell: true, stdio: ['pipe', 'inherit', 'inherit'], env });
  const closed = once(pager, 'close');
  // Ctrl+C is the pager's.
  const ignore = (): void => {};
  process.on('SIGINT', ignore);
  await pipeline(batched(lines), pager.stdin)
    .catch(unlessReaderLeft)
    .finally(() => closed.finally(() => process.off('SIGINT', ignore)));
}

export async function write(lines: AsyncIterable<string>): Promise<void> {
  for await (const text of batched(lines)) {
    const failed = await new Promise((resolve) => process.stdout.write(text, resolve));
    if (failed) return unlessReaderLeft(failed);
  }
}

async function* batched(lines: AsyncIterable<string>): AsyncGenerator<string> {
  let text = '';
  for await (const line of lines) {
    text += line;
    if (text.length < BATCH) continue;
    yield text;
    text = '';
  }
  yield text;
}

function unlessReaderLeft(error: unknown): void {
  if (!['EPIPE', 'ERR_STREAM_PREMATURE_CLOSE'].includes(codeOf(error) ?? '')) throw error;
}

function colourHunk(line: string): string {
  return HUNK_COLOURS[line.charAt(0)]?.(line) ?? line;
}

function colourStat(line: string): string {
  return line.replace(/(?<=\| +\d+ )(\+*)(-*)$/, (_, added, removed) => paint.green(added) + paint.red(removed));
}
