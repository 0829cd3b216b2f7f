import { createInterface } from 'node:readline/promises';
import { EXIT, UserError } from '../errors.ts';
import { plain } from '../text/plain.ts';

/** Asks a yes-or-no question. Without a terminal there is nobody to ask, and the answer is no. */
export async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  try {
    const answer = await new Promise<string>((resolve, reject) => {
      terminal.on('SIGINT', () => {
        process.stderr.write('\n');
        reject(new UserError('Interrupted.', EXIT.interrupted));
      });
      terminal.on('close', () => resolve(''));
      terminal.question(`${plain(question)} [y/N] `).then(resolve, () => resolve(''));
    });
    return /^y(es)?$/i.test(answer.trim());
  } finally {
    terminal.close();
  }
}
