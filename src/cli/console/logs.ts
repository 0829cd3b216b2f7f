import type { Command } from 'commander';
import { boardUrlOption } from '../board/options.ts';
import { examples } from '../examples.ts';
import { warn } from '../output.ts';
import { describe, followRun, transcriptPrinter } from './follow.ts';
import { type ConsoleFlags, RUN_HELP, withConsole } from './with-console.ts';

export function define(command: Command): void {
  command
    .argument('<run>', RUN_HELP)
    .option('-f, --follow', 'keep printing until the run ends, and exit 1 unless it completed')
    .addOption(boardUrlOption())
    .action((reference: string, flags: ConsoleFlags & { follow?: boolean }) =>
      withConsole(flags, async (desk) => {
        const run = await desk.run(reference);
        if (flags.follow) return followRun(desk, run);
        await transcriptPrinter(desk, run)();
        warn(describe(run));
      }),
    );
  examples(command, ['vp console logs --follow 3f9a']);
}
