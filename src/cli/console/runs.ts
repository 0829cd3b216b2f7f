import type { Command } from 'commander';
import { isLive, type MachineRun } from '../../board/runners/records.ts';
import { oneLine } from '../../text/plain.ts';
import { localTime } from '../../text/time.ts';
import { addBoardOptions } from '../board/options.ts';
import { examples } from '../examples.ts';
import { print, printJson, printTable } from '../output.ts';
import { wholeNumber } from '../values.ts';
import { type ConsoleFlags, projectOption, withConsole } from './with-console.ts';

export function define(command: Command): void {
  command
    .addOption(projectOption())
    .option('--limit <count>', 'how many to show, besides all that are live', wholeNumber(1, 1000), 20);
  addBoardOptions(command).action((flags: ConsoleFlags & { limit: number }) =>
    withConsole(flags, async (desk, project) => {
      const runs = await desk.runs((await project()).id, flags.limit);
      if (flags.json) printJson(runs);
      else if (runs.length > 0) printTable(['ID', 'STATUS', 'MACHINE', 'AGENT', 'ORDERED', 'WHAT'], runs.map(row));
      else print('No runs yet. Start one with: vp console start --agent NAME "PROMPT"');
    }),
  );
  examples(command, ['vp console runs --project VP']);
}

function row(run: MachineRun): string[] {
  const { id, status, machine = '', agent, createdAt, prompt, detail } = run;
  const state = isLive(run) && run.cancelRequestedAt ? 'cancelling' : status;
  const why = detail && status !== 'completed' && status !== 'cancelled' ? ` (${oneLine(detail, 100)})` : '';
  return [id, state, machine, agent, localTime(createdAt), oneLine(prompt, 60) + why];
}
