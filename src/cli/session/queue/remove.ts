import type { Command } from 'commander';
import { UserError } from '../../../errors.ts';
import { liveDaemon } from '../../../runs/daemon/post.ts';
import { withdraw } from '../../../runs/queue/cancel.ts';
import { findRun } from '../../../runs/records.ts';
import { examples } from '../../examples.ts';
import { allowAgents } from '../../for-agents.ts';
import { print } from '../../output.ts';
import { withRuns } from '../../task/with-runs.ts';
import { findOpenSession } from '../reach.ts';
import { SESSION_HELP } from '../summary.ts';

export function define(command: Command): void {
  command
    .argument('<id>', SESSION_HELP)
    .argument('<message-id>', 'the id that vp session queue list shows')
    .action((reference: string, message: string) =>
      withRuns(async (store, asker) => {
        const session = findOpenSession(asker, reference);
        const { id, sessionId } = findRun(store, message, session);
        if (sessionId !== session.id || !withdraw(store, id))
          throw new UserError(
            `Run ${id} is not in the queue of session ${session.id}. See: vp session queue list ${session.id}`,
          );
        await liveDaemon(store);
        print(`Removed ${id} from the queue.`);
      }),
    );
  examples(command, ['vp session queue remove 7c1e 3fa9']);
  allowAgents(command, []);
}
