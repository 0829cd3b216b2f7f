import type { Command } from 'commander';
import { listSessions } from '../../runs/sessions/records.ts';
import { localTime } from '../../text/time.ts';
import { examples } from '../examples.ts';
import { allowAgents } from '../for-agents.ts';
import { jsonOption, print, printJson, printTable } from '../output.ts';
import { withRuns } from '../task/with-runs.ts';
import { wholeNumber } from '../values.ts';
import { summarize } from './summary.ts';

export function define(command: Command): void {
  command
    .option('--all', 'also show hidden sessions, such as those that agents started')
    .option('--limit <count>', 'how many to show, last used first', wholeNumber(1), 20)
    .addOption(jsonOption())
    .action(({ all, limit, json }: { all?: boolean; limit: number; json?: boolean }) =>
      withRuns((store, { caller }) => {
        const sessions = listSessions(store, caller?.scope, { hidden: all, limit }).map((one) => summarize(store, one));
        if (json) return printJson(sessions);
        if (sessions.length === 0)
          return print(all ? 'No sessions yet.' : 'No sessions to show. --all has the hidden ones.');
        printTable(
          ['ID', 'PROJECT', 'AGENT', 'STATE', 'USED', 'TITLE'],
          sessions.map(({ id, project, agent, state, updatedAt, title }) => [
            id,
            project,
            agent,
            state,
            localTime(updatedAt),
            title,
          ]),
        );
      }),
    );
  examples(command, ['vp session list --all']);
  allowAgents(command, ['--all', '--limit', '--json']);
}
