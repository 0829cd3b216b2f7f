import { type Command, InvalidArgumentError } from 'commander';
import type { TaskFields } from '../../board/board.ts';
import { EXIT, UserError } from '../../errors.ts';
import { oneLine } from '../../text/plain.ts';
import { print, printJson } from '../output.ts';
import { nonBlank } from '../values.ts';
import { addFieldOptions, type FieldFlags, readFields } from './fields.ts';
import { addBoardOptions, type BoardFlags, KEY_HELP } from './options.ts';
import { withBoard } from './with-board.ts';

type Flags = BoardFlags & FieldFlags & { title?: string; clear?: TaskFields };

const EMPTY = new Map<string, TaskFields>([
  ['details', { details: '' }],
  ['labels', { labels: [] }],
  ['accept', { acceptanceCriteria: [] }],
  ['depends-on', { dependsOn: [] }],
  ['repo', { repositoryLocalPath: '' }],
  ['issue', { githubIssueUrl: '' }],
]);
const CLEARABLE = [...EMPTY.keys()].join(', ');

export function define(command: Command): void {
  command.argument('<key>', KEY_HELP, nonBlank).option('-t, --title <title>', 'the task in one line', nonBlank);
  addFieldOptions(command)
    .option('--clear <field>', `empty one of: ${CLEARABLE} (repeatable)`, cleared)
    .addHelpText('after', '\nA repeatable flag replaces its whole list. Fields that you do not name stay as they are.');
  addBoardOptions(command).action((key: string, flags: Flags) =>
    withBoard(flags, async (board) => {
      const fields = { ...(await readFields(flags, board)), title: flags.title };
      const given = Object.entries(fields).filter(([, value]) => value !== undefined);
      if (given.length === 0 && !flags.clear) {
        throw new UserError(`Nothing to change in ${key}. See the flags with: vp board edit --help`, EXIT.usage);
      }
      const task = await board.edit(key, { ...flags.clear, ...Object.fromEntries(given) });
      if (flags.json) printJson(task);
      else print(`Updated ${task.key}: ${oneLine(task.title)}`);
    }),
  );
}

function cleared(field: string, earlier?: TaskFields): TaskFields {
  const empty = EMPTY.get(field) ?? EMPTY.get(`${field}s`);
  if (empty) return { ...earlier, ...empty };
  throw new InvalidArgumentError(`Use one of: ${CLEARABLE}.`);
}
