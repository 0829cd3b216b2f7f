import type { Command } from 'commander';
import { abilitiesOf } from '../../agents/abilities.ts';
import { UserError } from '../../errors.ts';
import { wakeDaemon } from '../../runs/daemon/wake.ts';
import { queueOf } from '../../runs/listing.ts';
import { examples } from '../examples.ts';
import { allowAgents } from '../for-agents.ts';
import { jsonOption, print, printJson } from '../output.ts';
import { withRuns } from '../task/with-runs.ts';
import { findOpenSession } from './reach.ts';
import { SESSION_HELP } from './summary.ts';

export function define(command: Command): void {
  command
    .argument('<id>', SESSION_HELP)
    .addOption(jsonOption())
    .action((reference: string, flags: { json?: boolean }) =>
      withRuns(async (store, asker) => {
        const { id, agent, backend } = findOpenSession(asker, reference);
        const head = store.transaction(() => {
          const [next] = queueOf(store, id);
          if (!next)
            throw new UserError(`Session ${id} has no queued message. Send one: vp task create --session-id ${id} "…"`);
          store.run("UPDATE runs SET delivery = 'steer' WHERE id = ?", next.id);
          return { ...next, delivery: 'steer' };
        });
        await wakeDaemon(asker.paths, store);
        if (flags.json) printJson(head);
        else if (abilitiesOf(backend ?? agent).steer)
          print(`Run ${head.id} goes into the live turn, or else starts the next one.`);
        else print(`Run ${head.id} is next. It cannot join a live turn, since ${agent} takes no message during one.`);
      }),
    );
  examples(command, ['vp session send-now 7c1e']);
  allowAgents(command, ['--json']);
}
