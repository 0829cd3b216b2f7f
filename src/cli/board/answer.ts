import type { Command } from 'commander';
import { print, printJson } from '../output.ts';
import { nonBlank } from '../values.ts';
import { addBoardOptions, type BoardFlags, KEY_HELP } from './options.ts';
import { readText } from './read-text.ts';
import { withBoard } from './with-board.ts';
import { COLUMN_NAMES } from './wording.ts';

export function define(command: Command): void {
  command
    .argument('<key>', KEY_HELP, nonBlank)
    .argument('<answer>', 'your answer, in quotes, or - for stdin', nonBlank);
  addBoardOptions(command).action((key: string, answer: string, flags: BoardFlags) =>
    withBoard(flags, async (board) => {
      const card = await board.answer(key, answer === '-' ? await readText('answer', '-') : answer);
      if (flags.json) return printJson(card);
      print(`${card.key} has your answer, and is unblocked in ${COLUMN_NAMES[card.column]}.`);
      if (!(await board.features()).questions)
        print("This board has no questions, so the answer is in the task's details.");
    }),
  );
}
