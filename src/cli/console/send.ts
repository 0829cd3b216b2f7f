import type { Command } from 'commander';
import { newOrderId } from '../../board/runners/records.ts';
import { examples } from '../examples.ts';
import { announce, patiently } from './follow.ts';
import { addPromptOptions, ORDER_PATIENCE_MS, type PromptFlags, readPrompt } from './prompt.ts';
import { RUN_HELP, withConsole } from './with-console.ts';

export function define(command: Command): void {
  addPromptOptions(command.argument('<run>', RUN_HELP)).action(
    async (run: string, given: string | undefined, flags: PromptFlags) => {
      const order = { id: newOrderId(), prompt: await readPrompt(given, flags), allowDirty: flags.allowDirty };
      await withConsole(flags, async (desk) =>
        announce(desk, await patiently(() => desk.send(run, order), ORDER_PATIENCE_MS), flags),
      );
    },
  );
  examples(command, ['vp console send 3f9a "Add a test for that too" --follow']);
}
