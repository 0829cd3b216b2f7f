import type { Command } from 'commander';
import { newOrderId } from '../../board/runners/records.ts';
import { examples } from '../examples.ts';
import { nonBlank } from '../values.ts';
import { announce, patiently } from './follow.ts';
import { addPromptOptions, ORDER_PATIENCE_MS, type PromptFlags, readPrompt } from './prompt.ts';
import { projectOption, withConsole } from './with-console.ts';

type Flags = PromptFlags & { agent: string } & Partial<Record<'machine' | 'workspace' | 'branch' | 'base', string>>;

export function define(command: Command): void {
  command
    .requiredOption('-a, --agent <name>', 'one of the agents that `vp console machines` lists', nonBlank)
    .addOption(projectOption())
    .option('--machine <name>', 'where to run (default: the first with a free workspace)', nonBlank)
    .option('--workspace <name>', "which of that machine's workspaces to use", nonBlank)
    .option('--branch <name>', 'the branch to work on, which is made if it is new', nonBlank)
    .option('--base <branch>', 'where a new branch starts', nonBlank);
  addPromptOptions(command).action(async (given: string | undefined, flags: Flags) => {
    const { agent, machine, workspace, branch, base, allowDirty } = flags;
    const order = {
      id: newOrderId(),
      prompt: await readPrompt(given, flags),
      agent,
      machine,
      workspace,
      branch,
      base,
      allowDirty,
    };
    await withConsole(flags, async (desk, project) => {
      const { id } = await project();
      await announce(desk, await patiently(() => desk.start(id, order), ORDER_PATIENCE_MS), flags);
    });
  });
  examples(command, [
    'vp console start --agent claude --machine spare --branch fix-login --follow "Fix the login test"',
  ]);
}
