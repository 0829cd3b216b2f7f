import type { Command } from 'commander';
import type { Column } from '../../board/records.ts';
import { print, printJson } from '../output.ts';
import { nonBlank } from '../values.ts';
import { addBoardOptions, type BoardFlags, column, KEY_HELP } from './options.ts';
import { withBoard } from './with-board.ts';
import { COLUMN_NAMES } from './wording.ts';

export function define(command: Command): void {
  command.argument('<key>', KEY_HELP, nonBlank).argument('<column>', Object.values(COLUMN_NAMES).join(', '), column);
  addBoardOptions(command).action((key: string, target: Column, flags: BoardFlags) =>
    withBoard(flags, async (board) => {
      const before = await board.card(key);
      const card = await board.move(before.key, target);
      if (flags.json) return printJson(card);
      print(`${card.key} is ${before.blockedReason ? 'unblocked and ' : ''}in ${COLUMN_NAMES[target]}.`);
      if (before.claimedAt && !card.claimedAt) print(`This ends the run of ${before.assignee}.`);
    }),
  );
}
