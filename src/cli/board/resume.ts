import type { Command } from 'commander';
import { isBoardError } from '../../board/board.ts';
import { findProject } from '../../host/board.ts';
import { liftPauses } from '../../worker/pauses.ts';
import { print, printJson } from '../output.ts';
import { addBoardOptions, type BoardFlags, PROJECT_HELP } from './options.ts';
import { withBoard } from './with-board.ts';

export function define(command: Command): void {
  command.argument('[project]', PROJECT_HELP);
  addBoardOptions(command).action((reference: string | undefined, flags: BoardFlags) =>
    withBoard(flags, async (board, root, store) => {
      await liftPauses(store);
      const project = await findProject(board, reference, root);
      const automation = await board.resume(project.id).catch(async (error: unknown) => {
        // A worker's token may not resume a project, and need not when the pause was this machine's alone.
        const state = isBoardError(error, 'forbidden') && (await board.workers(project.id)).automation;
        if (state && !state.paused) return state;
        throw error;
      });
      if (flags.json) printJson(automation);
      else print(`Workers may claim the cards of ${project.key} again.`);
    }),
  );
}
