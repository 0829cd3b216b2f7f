import type { Command } from 'commander';
import { isLive } from '../../board/runners/records.ts';
import { addBoardOptions } from '../board/options.ts';
import { examples } from '../examples.ts';
import { print, printJson } from '../output.ts';
import { describe } from './follow.ts';
import { type ConsoleFlags, RUN_HELP, withConsole } from './with-console.ts';

export function define(command: Command): void {
  addBoardOptions(command.argument('<run>', RUN_HELP)).action((reference: string, flags: ConsoleFlags) =>
    withConsole(flags, async (desk) => {
      const before = await desk.run(reference);
      const run = await desk.cancel(before.id);
      if (flags.json) printJson(run);
      else if (!isLive(before)) print(`Run ${run.id} has ended already, as ${run.status}.`);
      else print(isLive(run) ? `Run ${run.id} ends as soon as ${run.machine} hears of this.` : describe(run));
    }),
  );
  examples(command, ['vp console cancel 3f9a']);
}
