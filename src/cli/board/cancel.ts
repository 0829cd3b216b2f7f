import type { Command } from 'commander';
import { print, printJson } from '../output.ts';
import { nonBlank } from '../values.ts';
import { addBoardOptions, type BoardFlags, KEY_HELP } from './options.ts';
import { withBoard } from './with-board.ts';

export function define(command: Command): void {
  command.argument('<key>', KEY_HELP, nonBlank).option('--reason <text>', "why, for the task's history");
  addBoardOptions(command).action((key: string, flags: BoardFlags & { reason?: string }) =>
    withBoard(flags, async (board) => {
      const card = await board.cancel(key, flags.reason);
      if (flags.json) return printJson(card);
      if (card.column === 'review') return print(`Cancelled the open reviews of ${card.key}. It stays in Review.`);
      print(`Cancelled the run of ${card.key}. It is back in Planned, with no attempt counted.`);
      print(`To keep workers off it: vp board move ${card.key} ready`);
    }),
  );
}
