import type { Command } from 'commander';
import { previewOf, queueOf } from '../../../runs/listing.ts';
import { findSession } from '../../../runs/sessions/records.ts';
import { localTime } from '../../../text/time.ts';
import { examples } from '../../examples.ts';
import { allowAgents } from '../../for-agents.ts';
import { jsonOption, print, printJson, printTable } from '../../output.ts';
import { inFull } from '../../task/status.ts';
import { withRuns } from '../../task/with-runs.ts';
import { SESSION_HELP } from '../summary.ts';

export function define(command: Command): void {
  command
    .argument('<id>', SESSION_HELP)
    .addOption(jsonOption())
    .action((reference: string, flags: { json?: boolean }) =>
      withRuns((store, { caller }) => {
        const { id } = findSession(store, reference, caller?.scope);
        const queue = queueOf(store, id);
        if (flags.json) return printJson(queue.map((run) => inFull(store, run)));
        if (queue.length === 0) return print(`Session ${id} has no queued message.`);
        printTable(
          ['ID', 'QUEUED', 'MESSAGE'],
          queue.map((run) => [run.id, localTime(run.createdAt), previewOf(store, run.id)]),
        );
      }),
    );
  examples(command, ['vp session queue list 7c1e']);
  allowAgents(command, ['--json']);
}
