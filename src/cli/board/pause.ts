import type { Command } from 'commander';
import { findProject } from '../../host/board.ts';
import { print, printJson } from '../output.ts';
import { addBoardOptions, type BoardFlags, PROJECT_HELP } from './options.ts';
import { withBoard } from './with-board.ts';
import { pauseNotice } from './wording.ts';

export function define(command: Command): void {
  command.argument('[project]', PROJECT_HELP).option('--reason <text>', 'why, for the workers to show');
  addBoardOptions(command).action((reference: string | undefined, flags: BoardFlags & { reason?: string }) =>
    withBoard(flags, async (board, root) => {
      const project = await findProject(board, reference, root);
      const automation = await board.pause(project.id, flags.reason);
      if (flags.json) printJson(automation);
      else print(pauseNotice(project, automation));
    }),
  );
}
