import type { Command } from 'commander';
import { EXIT, UserError } from '../../errors.ts';
import { addBoardOptions } from '../board/options.ts';
import { readText } from '../board/read-text.ts';
import type { ConsoleFlags } from './with-console.ts';

/** How long an order is repeated when its reply is lost. */
export const ORDER_PATIENCE_MS = 10_000;

export interface PromptFlags extends ConsoleFlags {
  messageFile?: string;
  allowDirty?: boolean;
  follow?: boolean;
}

export function addPromptOptions(command: Command): Command {
  command
    .argument('[prompt]', 'what the agent should do')
    .option('--message-file <path>', 'read the prompt from a file, or from stdin with -')
    .option('--allow-dirty', "work on top of the checkout's uncommitted changes")
    .option('-f, --follow', 'print the transcript until the run ends, and exit 1 unless it completed');
  return addBoardOptions(command);
}

export async function readPrompt(given: string | undefined, { messageFile }: PromptFlags): Promise<string> {
  if (messageFile === undefined && given !== undefined) return given;
  if (messageFile !== undefined && given === undefined) return readText('prompt', messageFile);
  throw new UserError('Give the prompt once: as an argument, or with --message-file.', EXIT.usage);
}
