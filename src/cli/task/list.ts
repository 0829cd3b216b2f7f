import type { Command } from 'commander';
import { elapsedMs, listRuns } from '../../runs/records.ts';
import { formatDuration } from '../../text/duration.ts';
import { localTime } from '../../text/time.ts';
import { jsonOption, print, printJson, printTable } from '../output.ts';
import { wholeNumber } from '../values.ts';
import { withRuns } from './with-runs.ts';

export function define(command: Command): void {
  command
    .option('-a, --agent <name>', "show only this agent's runs")
    .option('--limit <count>', 'how many to show, newest first', wholeNumber(1), 20)
    .addOption(jsonOption())
    .action((flags: { agent?: string; limit: number; json?: boolean }) =>
      withRuns((store) => {
        const runs = listRuns(store, flags);
        if (flags.json) return printJson(runs);
        if (runs.length === 0) return print('No runs yet.');
        printTable(
          ['ID', 'TASK', 'STATUS', 'STARTED', 'TOOK', 'WHAT'],
          runs.map((run) => [
            run.id,
            run.taskKey ?? '',
            run.status,
            localTime(run.startedAt),
            formatDuration(elapsedMs(run)),
            run.kind === 'agent' ? run.title : `${run.kind}: ${run.title}`,
          ]),
        );
      }),
    );
}
