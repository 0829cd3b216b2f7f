import type { Command } from 'commander';
import { EXIT } from '../../errors.ts';
import { nonBlank, repeated } from '../values.ts';
import { acceptAndShow } from './morning/accepting.ts';
import { addAcceptOptions, type MorningFlags } from './morning/flags.ts';
import { withBoard } from './with-board.ts';

export function define(command: Command): void {
  command.argument('<key...>', 'the tasks to land, in this order', (key, keys?: string[]) =>
    repeated(nonBlank(key), keys),
  );
  addAcceptOptions(command).action((keys: string[], flags: MorningFlags) =>
    withBoard(flags, async (board, root, store) => {
      for (const key of keys) {
        if ((await acceptAndShow({ board, root, store, flags }, key)) !== 'landed') process.exitCode = EXIT.error;
      }
    }),
  );
}
