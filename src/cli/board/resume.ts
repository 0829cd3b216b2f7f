import type { Command } from 'commander';
import { findProject } from '../../host/board.ts';
import { print, printJson } from '../output.ts';
import { addBoardOptions, type BoardFlags, PROJECT_HELP } from './options.ts';
import { withBoard } from './with-board.ts';

export function define(command: Command): void {
  command.argument('[project]', PROJECT_HELP);
  addBoardOptions(command).action((reference: string | undefined, flags: BoardFlags) =>
    withBoard(flags, async (board, root) => {
      const project = await findProject(board, reference, root);
      const automation = await board.resume(project.id);
      if (flags.json) printJson(automation);
      else print(`Workers may claim the cards of ${project.key} again.`);
    }),
  );
}
