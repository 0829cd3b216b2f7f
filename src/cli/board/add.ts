import type { Command } from 'commander';
import type { Column } from '../../board/records.ts';
import { findOrCreateProject } from '../../host/board.ts';
import { oneLine } from '../../text/plain.ts';
import { print, printJson } from '../output.ts';
import { nonBlank } from '../values.ts';
import { addFieldOptions, type FieldFlags, readFields } from './fields.ts';
import { addBoardOptions, type BoardFlags, column, PROJECT_HELP } from './options.ts';
import { withBoard } from './with-board.ts';
import { COLUMN_NAMES } from './wording.ts';

type Flags = BoardFlags & FieldFlags & { column: Column; project?: string };

export function define(command: Command): void {
  addFieldOptions(command.argument('<title>', 'the task in one line, in quotes', nonBlank))
    .option('--column <column>', 'where the card lands', column, 'planned')
    .option('-p, --project <project>', `${PROJECT_HELP}; a new key starts one on the embedded board`, nonBlank);
  addBoardOptions(command).action((title: string, flags: Flags) =>
    withBoard(flags, async (board, root) => {
      const fields = await readFields(flags, board);
      const named = fields.repositoryLocalPath || undefined;
      const project = await findOrCreateProject(
        board,
        flags.project,
        flags.project ? (named ?? root) : (root ?? named),
      );
      const task = await board.add(project.id, { ...fields, title }, flags.column);
      if (flags.json) printJson(task);
      else print(`Added ${task.key} to ${COLUMN_NAMES[flags.column]}: ${oneLine(task.title)}`);
    }),
  );
}
