import type { Command } from 'commander';
import { readTranscript } from '../../runs/follow.ts';
import { findRun, requestCancel } from '../../runs/records.ts';
import { print } from '../output.ts';
import { RUN_HELP, withRuns } from './with-runs.ts';

export function define(command: Command): void {
  command.argument('<id>', RUN_HELP).action((reference: string) =>
    withRuns(async (store) => {
      const run = findRun(store, reference);
      if (run.status !== 'running') return print(`Run ${run.id} has ended already: ${run.status}.`);
      await requestCancel(store, run);
      // Following its transcript is how we learn that it has ended.
      for await (const _ of readTranscript(store, run, true));
      print(`Run ${run.id}: ${findRun(store, run.id).status}.`);
    }),
  );
}
