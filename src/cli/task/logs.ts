import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { codeOf } from '../../errors.ts';
import { readTranscript } from '../../runs/follow.ts';
import { findRun } from '../../runs/records.ts';
import { RUN_HELP, withRuns } from './with-runs.ts';

export function define(command: Command): void {
  command
    .argument('<id>', RUN_HELP)
    .option('-f, --follow', 'keep printing until the run ends')
    .action((reference: string, flags: { follow?: boolean }) =>
      withRuns(async (store) => {
        // A transcript was made plain when it was written.
        const transcript = readTranscript(store, findRun(store, reference), flags.follow ?? false);
        await pipeline(transcript, process.stdout, { end: false }).catch((error: unknown) => {
          if (codeOf(error) !== 'EPIPE') throw error;
        });
      }),
    );
}
