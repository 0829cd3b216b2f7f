import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { codeOf } from '../../errors.ts';
import { liveDaemon } from '../../runs/daemon/post.ts';
import { followRun, readTranscript } from '../../runs/follow.ts';
import { findRun, type Run, readRun } from '../../runs/records.ts';
import { becomeOwner } from '../../store/owners.ts';
import { examples } from '../examples.ts';
import { allowAgents } from '../for-agents.ts';
import { warn } from '../output.ts';
import { type Asker, attending, RUN_HELP, withRuns } from './with-runs.ts';

export function define(command: Command): void {
  command
    .argument('<id>', RUN_HELP)
    .option('-f, --follow', 'keep printing until the run ends')
    .action((reference: string, flags: { follow?: boolean }) =>
      withRuns(async (store, asker) => {
        const run = findRun(store, reference, asker.caller?.scope);
        const stopLending = flags.follow ? await lendTo(asker, run) : undefined;
        await printTranscript(asker, run, flags.follow ?? false).finally(stopLending);
      }),
    );
  examples(command, ['vp task logs 3fa9 --follow']);
  allowAgents(command, ['--follow']);
}

async function printTranscript(asker: Asker, asked: Run, follow: boolean): Promise<void> {
  const { store } = asker;
  const following = follow && attending(asker);
  let run = asked;
  if (following && run.status === 'queued') {
    for await (run of followRun(store, run.id, following)) if (run.status !== 'queued') break;
  }
  const turn = (run.turnRunId && readRun(store, run.turnRunId)) || run;
  if (turn !== run) warn(`Run ${run.id} joined the turn of run ${turn.id}. This is that turn.`);
  // A transcript was made plain when it was written.
  await pipeline(readTranscript(store, turn, following), process.stdout, { end: false }).catch((error: unknown) => {
    if (codeOf(error) !== 'EPIPE') throw error;
  });
}

/** An agent that follows its own child waits for it as with --sync, and must not keep it from the profile's lock. */
async function lendTo({ store, caller }: Asker, run: Run): Promise<(() => void) | undefined> {
  if (!caller || run.parentRunId !== caller.runId || run.finishedAt !== null) return undefined;
  const waiter = await becomeOwner(store);
  store.run('UPDATE runs SET waiter = ? WHERE id = ? AND waiter IS NULL', waiter.id, run.id);
  await liveDaemon(store);
  return waiter.close;
}
