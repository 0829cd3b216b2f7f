import type { Command } from 'commander';
import { toPlan, writeYamlPlan } from '../../board/plans/yaml.ts';
import { findProject } from '../../host/board.ts';
import { print, printJson } from '../output.ts';
import { addBoardOptions, type BoardFlags, PROJECT_HELP } from './options.ts';
import { withBoard } from './with-board.ts';

export function define(command: Command): void {
  addBoardOptions(command.argument('[project]', PROJECT_HELP)).action((name: string | undefined, flags: BoardFlags) =>
    withBoard(flags, async (board, root) => {
      const { id } = await findProject(board, name, root);
      const plan = toPlan(await board.tasks(id), await board.cards(id));
      if (flags.json) printJson(plan);
      else print(writeYamlPlan(plan).trimEnd());
    }),
  );
}
