import { type Command, Option } from 'commander';
import type { Settings } from '../../agents/presets/edit.ts';
import { BoardError } from '../../board/board.ts';
import { EXIT, UserError } from '../../errors.ts';
import { readText } from '../board/read-text.ts';
import { allowAgents } from '../for-agents.ts';
import { jsonOption } from '../output.ts';

export interface SettingFlags {
  description?: string;
  model?: string;
  reasoningEffort?: string;
  systemPrompt?: string;
  systemPromptFile?: string;
  enable?: boolean;
  disable?: boolean;
  json?: boolean;
}

/** Declares what `create` and `update` share, and opens all of the command's flags to agents. */
export function addSettingOptions(command: Command): Command {
  command
    .option('--description <text>', 'one line on what it is for, which other agents are shown')
    .option('--model <name>', 'the model that it uses')
    .option('--reasoning-effort <level>', 'how hard it thinks, such as low, medium or high')
    .option('--system-prompt <text>', "added to the backend's own system prompt")
    .addOption(
      new Option('--system-prompt-file <path>', 'the same from a file, or - for stdin').conflicts('systemPrompt'),
    )
    .option('--disable', 'keep it, but give it no work')
    .addOption(jsonOption());
  allowAgents(
    command,
    command.options.map(({ long }) => long ?? ''),
  );
  return command;
}

/** An empty value clears a setting. */
export async function settingsFrom(flags: SettingFlags): Promise<Settings> {
  const fromFile = flags.systemPromptFile === undefined ? undefined : await readPrompt(flags.systemPromptFile);
  const cleared = (value: string | undefined): string | null | undefined =>
    value?.trim() === '' ? null : value?.trim();
  return {
    description: cleared(flags.description),
    model: cleared(flags.model),
    reasoningEffort: cleared(flags.reasoningEffort),
    systemPrompt: cleared(fromFile ?? flags.systemPrompt),
    status: flags.disable ? 'disabled' : flags.enable ? 'enabled' : undefined,
  };
}

async function readPrompt(file: string): Promise<string> {
  const source = file === '-' ? 'stdin' : file;
  const prompt = await readText('system prompt', file).catch((error: unknown) => {
    throw error instanceof BoardError
      ? new UserError(`${source} is too long for a system prompt. Shorten it.`, EXIT.usage)
      : error;
  });
  if (prompt.trim()) return prompt;
  // An empty file or pipe is more likely a mistake than a wish to lose the prompt.
  throw new UserError(`${source} is empty. For no system prompt, use --system-prompt "".`, EXIT.usage);
}
