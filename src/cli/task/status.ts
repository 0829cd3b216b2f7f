import type { Command } from 'commander';
import { elapsedMs, findRun } from '../../runs/records.ts';
import { formatDuration } from '../../text/duration.ts';
import { localTime } from '../../text/time.ts';
import { jsonOption, print, printFacts, printJson } from '../output.ts';
import { RUN_HELP, withRuns } from './with-runs.ts';

export function define(command: Command): void {
  command
    .argument('<id>', RUN_HELP)
    .addOption(jsonOption())
    .action((reference: string, flags: { json?: boolean }) =>
      withRuns((store) => {
        const run = findRun(store, reference);
        if (flags.json) return printJson(run);
        print(`Run ${run.id}: ${run.status}`);
        printFacts({
          Task: run.taskKey,
          [run.kind === 'agent' ? 'Agent' : 'Command']: run.title,
          Sandbox: run.sandbox,
          Workspace: run.workspace,
          Started: localTime(run.startedAt),
          Took: formatDuration(elapsedMs(run)),
          'Exit code': run.exitCode?.toString(),
        });
        if (run.detail) print(`\n${run.detail}`);
      }),
    );
}
