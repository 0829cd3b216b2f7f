import type { Command } from 'commander';
import { EXIT, UserError } from '../../errors.ts';
import { listRuns } from '../../runs/listing.ts';
import { findSession } from '../../runs/sessions/records.ts';
import { localTime } from '../../text/time.ts';
import { examples } from '../examples.ts';
import { allowAgents } from '../for-agents.ts';
import { jsonOption, print, printFacts, printJson } from '../output.ts';
import { inFull } from '../task/status.ts';
import { withRuns } from '../task/with-runs.ts';
import { wholeNumber } from '../values.ts';
import { SESSION_HELP, summarize } from './summary.ts';

const LONGEST_SHOWN = 2000;

export function define(command: Command): void {
  command
    .argument('[id]', `${SESSION_HELP} (default for an agent: its own)`)
    .option('--limit <count>', 'how many of its latest runs to show', wholeNumber(0, 100), 10)
    .addOption(jsonOption())
    .action((reference: string | undefined, { limit, json }: { limit: number; json?: boolean }) =>
      withRuns((store, { caller }) => {
        const wanted = reference ?? caller?.sessionId;
        if (!wanted) throw new UserError('Name a session. `vp session list` shows them.', EXIT.usage);
        const session = summarize(store, findSession(store, wanted, caller?.scope));
        const runs = listRuns(store, { sessionId: session.id, limit })
          .map((run) => inFull(store, run))
          .reverse();
        if (json) return printJson({ ...session, runs });
        print(`Session ${session.id}: ${session.title}`);
        printFacts({
          State: `${session.state}${session.visible ? '' : ', hidden'}`,
          Project: session.project,
          Agent: session.agent,
          Model: session.model,
          Effort: session.reasoningEffort,
          Profile: session.launch.profile,
          'Forked from': session.forkOf,
          Repository: session.repository,
          Workspace: session.workspace,
          Branch: session.branch,
          Base: session.base,
        });
        for (const { id, status, waiting, createdAt, message, result, work, turnRunId } of runs) {
          print(`\n${localTime(createdAt)}  run ${id}: ${status}${waiting ? ` (waiting: ${waiting})` : ''}`);
          print(indented(message ?? '', '  > ', id));
          const answer = turnRunId
            ? `It joined the turn of run ${turnRunId}.`
            : [result, work].filter(Boolean).join('\n');
          if (answer) print(indented(answer, '  ', id));
        }
      }),
    );
  examples(command, ['vp session show 7c1e']);
  allowAgents(command, ['--limit', '--json']);
}

function indented(text: string, margin: string, runId: string): string {
  const rest = text.length > LONGEST_SHOWN ? `\n[… the rest: vp task status ${runId} --json]` : '';
  return (text.slice(0, LONGEST_SHOWN).toWellFormed().trim() + rest).replace(/^/gm, margin);
}
