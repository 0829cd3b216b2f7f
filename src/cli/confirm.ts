import { createInterface } from 'node:readline/promises';
import { EXIT, UserError } from '../errors.ts';
import { plain } from '../text/plain.ts';

/** Asks a yes-or-no question. Without a terminal there is nobody to ask, and the answer is no. */
export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test((await ask(`${question} [y/N] `)) ?? '');
}

export function canAsk(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** Reads a line that starts as `draft`, or the lines up to an empty one. Undefined after Ctrl+D, and without a terminal. */
export async function ask(prompt: string, { paragraph = false, draft = '' } = {}): Promise<string | undefined> {
  if (!canAsk()) return undefined;
  const terminal = createInterface({ input: process.stdin, output: process.stderr, prompt: plain(prompt) });
  const lines: string[] = [];
  try {
    return await new Promise<string | undefined>((resolve, reject) => {
      terminal.on('SIGINT', () => {
        process.stderr.write('\n');
        reject(new UserError('Interrupted.', EXIT.interrupted));
      });
      terminal.on('close', () => resolve(lines.join('\n').trim() || undefined));
      terminal.on('line', (line) => {
        lines.push(line);
        if (paragraph && line.trim()) return terminal.prompt();
        // The rest of a paste has arrived by then, and belongs to this answer and not to the next question.
        setImmediate(() => resolve(lines.join('\n').trim()));
      });
      terminal.prompt();
      terminal.write(plain(draft));
    });
  } finally {
    terminal.close();
  }
}
