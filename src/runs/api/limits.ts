import { UserError } from '../../errors.ts';

/** JSON may spell a byte of input in six. */
export const LONGEST_OPENING = 8 * 1024 * 1024;
export const LONGEST_MESSAGE = 1024 * 1024;
export const OPENING_MS = 10_000;
export const MOST_CONNECTIONS = 16;

const MOST = {
  messages: 20_000,
  commands: 2000,
  'progress reports': 500,
  'final reports': 20,
  questions: 50,
};

/** Counts what one run has asked for. */
export class Allowance {
  readonly #left = { ...MOST };

  spend(what: keyof typeof MOST): void {
    if (this.#left[what]-- <= 0) throw new UserError(`This run has used all of its ${MOST[what]} ${what}.`);
  }
}
