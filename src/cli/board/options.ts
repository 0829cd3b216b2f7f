import { type Command, InvalidArgumentError, Option } from 'commander';
import { COLUMNS, type Column, findColumn } from '../../board/records.ts';
import { requireUrl } from '../../config/board-address.ts';
import { EXIT, messageOf, UserError } from '../../errors.ts';
import { jsonOption } from '../output.ts';

export interface BoardFlags {
  boardUrl?: string;
  json?: boolean;
}

export const PROJECT_HELP = "a project's key or title (default: this repository's, or the token's only one)";
export const KEY_HELP = "the task's key, such as VP-12";

export function boardUrlOption(): Option {
  return new Option(
    '--board-url <url>',
    'a vibepod-board to use (default: board.url, else the embedded board)',
  ).argParser(url);
}

export function addBoardOptions(command: Command): Command {
  return command.addOption(boardUrlOption()).addOption(jsonOption());
}

export function column(text: string): Column {
  const match = findColumn(text);
  if (match) return match;
  throw new InvalidArgumentError(`Use one of: ${COLUMNS.join(', ')}.`);
}

// Commander's own message would repeat the argument, which may hold a password.
function url(text: string): string {
  try {
    return requireUrl(text, '--board-url');
  } catch (error) {
    throw new UserError(messageOf(error), EXIT.usage);
  }
}
