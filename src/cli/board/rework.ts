import type { Command } from 'commander';
import { print, printJson } from '../output.ts';
import { nonBlank } from '../values.ts';
import { addBoardOptions, type BoardFlags, KEY_HELP } from './options.ts';
import { readText } from './read-text.ts';
import { withBoard } from './with-board.ts';

export function define(command: Command): void {
  command
    .argument('<key>', KEY_HELP, nonBlank)
    .argument('<feedback>', 'what to change, in quotes, or - for stdin', nonBlank);
  addBoardOptions(command).action((key: string, feedback: string, flags: BoardFlags) =>
    withBoard(flags, async (board) => {
      const card = await board.rework(key, feedback === '-' ? await readText('feedback', '-') : feedback);
      if (flags.json) return printJson(card);
      print(
        `${card.key} is back in Planned with your feedback${card.branchName ? `, to continue on ${card.branchName}` : ''}.`,
      );
      if (!(await board.features()).questions)
        print("This board has no rework, so the feedback is in the task's details.");
    }),
  );
}
