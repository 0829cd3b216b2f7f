import type { Command } from 'commander';
import { EXIT, UserError } from '../../errors.ts';
import { inputOf } from '../../runs/queue/enqueue.ts';
import { outputOf } from '../../runs/queue/states.ts';
import { elapsedMs, findRun, type Run } from '../../runs/records.ts';
import type { Store } from '../../store/store.ts';
import { formatDuration } from '../../text/duration.ts';
import { oneLine } from '../../text/plain.ts';
import { localTime } from '../../text/time.ts';
import { examples } from '../examples.ts';
import { allowAgents } from '../for-agents.ts';
import { jsonOption, print, printFacts, printJson, warn } from '../output.ts';
import { lacksDaemon, NO_DAEMON, RUN_HELP, withRuns } from './with-runs.ts';

export function define(command: Command): void {
  command
    .argument('[id]', `${RUN_HELP} (default for an agent: its own run)`)
    .addOption(jsonOption())
    .action((reference: string | undefined, flags: { json?: boolean }) =>
      withRuns(async (store, { caller }) => {
        const wanted = reference ?? caller?.runId;
        if (wanted === undefined) throw new UserError('Name a run. `vp task list` shows them.', EXIT.usage);
        const run = inFull(store, findRun(store, wanted, caller?.scope));
        if (flags.json) return printJson(run);
        show(run);
        if (run.status === 'queued' && (await lacksDaemon(store))) warn(NO_DAEMON);
      }),
    );
  examples(command, ['vp task status 3fa9', 'vp task status VP-12 --json']);
  allowAgents(command, ['--json']);
}

/** A run with its texts, which listings leave out. */
export function inFull(store: Store, run: Run): Run & ReturnType<typeof outputOf> & { message: string | null } {
  return { ...run, message: inputOf(store, run.id).message || null, ...outputOf(store, run.id) };
}

function show(run: ReturnType<typeof inFull>): void {
  print(`Run ${run.id}: ${run.status}`);
  printFacts({
    Waiting: run.waiting,
    Task: run.taskKey,
    [run.kind === 'agent' ? 'Agent' : 'Command']: run.title,
    Message: run.message && oneLine(run.message),
    Session: run.sessionId,
    'In the turn of': run.turnRunId,
    'Delegated by': run.parentRunId,
    Callback:
      run.callbackSessionId &&
      `to session ${run.callbackSessionId}${run.callbackRunId ? `, as run ${run.callbackRunId}` : ''}`,
    Sandbox: run.sandbox,
    Workspace: run.workspace,
    Started: run.startedAt && localTime(run.startedAt),
    Took: run.startedAt && formatDuration(elapsedMs(run)),
    'Exit code': run.exitCode?.toString(),
  });
  for (const text of [run.result ?? run.detail, run.work]) if (text) print(`\n${text}`);
}
