import { type Command, Option } from 'commander';
import { EXIT, UserError } from '../../errors.ts';
import { listRuns, previewOf, type RunFilter } from '../../runs/listing.ts';
import { elapsedMs, findRun, RUN_KINDS, RUN_STATUSES, type Run } from '../../runs/records.ts';
import { findSession } from '../../runs/sessions/records.ts';
import type { Store } from '../../store/store.ts';
import { formatDuration } from '../../text/duration.ts';
import { oneLine } from '../../text/plain.ts';
import { localTime } from '../../text/time.ts';
import { examples } from '../examples.ts';
import { allowAgents } from '../for-agents.ts';
import { jsonOption, print, printJson, printTable, warn } from '../output.ts';
import { duration, nonBlank, wholeNumber } from '../values.ts';
import { type Asker, lacksDaemon, NO_DAEMON, withRuns } from './with-runs.ts';

interface Flags extends Pick<RunFilter, 'agent' | 'kind' | 'status' | 'limit' | 'project'> {
  sessionId?: string;
  currentSession?: boolean;
  parent?: string;
  trigger?: string;
  since?: number;
  search?: string;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .option('-a, --agent <name>', "show only this agent's runs")
    .addOption(new Option('--status <status>', 'show only runs in this state').choices(RUN_STATUSES))
    .addOption(
      new Option('--kind <kind>', "show only this kind (default: all but watches' waiters)").choices(RUN_KINDS),
    )
    .option('--project <key>', "show only this project's runs", nonBlank)
    .option('--session-id <id>', "show only this session's runs", nonBlank)
    .option('--current-session', "for an agent: its own session's runs, and those that it delegated")
    .option('--parent <id>', 'show only what this run delegated', nonBlank)
    .option('--trigger <id>', 'show only the runs of this schedule or watch, by its full id', nonBlank)
    .option('--since <duration>', 'show only runs created this recently', duration)
    .option('--search <text>', 'show only runs with this in their title, message or result', nonBlank)
    .option('--limit <count>', 'how many to show, newest first', wholeNumber(1), 20)
    .addOption(jsonOption())
    .action((flags: Flags) => withRuns((_, asker) => list(asker, flags)));
  examples(command, ['vp task list --status running', 'vp task list --agent claude --since 6h --json']);
  allowAgents(command, [
    ...['--agent', '--status', '--kind', '--session-id', '--current-session', '--parent', '--trigger'],
    ...['--since', '--search', '--limit', '--json'],
  ]);
}

async function list({ store, caller }: Asker, flags: Flags): Promise<void> {
  if (flags.currentSession && !caller)
    throw new UserError(
      '--current-session is for an agent in its sandbox. Name a session with --session-id.',
      EXIT.usage,
    );
  const within = caller?.scope;
  const runs = listRuns(store, {
    ...flags,
    forAgent: caller !== undefined,
    board: within?.board,
    project: within?.project ?? flags.project?.toUpperCase(),
    sessionId: flags.sessionId && findSession(store, flags.sessionId, within).id,
    around: flags.currentSession ? caller : undefined,
    parentRunId: flags.parent && findRun(store, flags.parent, within).id,
    triggerId: flags.trigger,
    since: flags.since === undefined ? undefined : new Date(Date.now() - flags.since).toISOString(),
    text: flags.search,
  });
  if (flags.json) return printJson(runs);
  if (runs.length === 0) return print(Object.keys(flags).length > 1 ? 'No run matches.' : 'No runs yet.');
  printTable(
    ['ID', 'TASK', 'SESSION', 'STATUS', 'STARTED', 'TOOK', 'WHAT'],
    runs.map((run) => [
      run.id,
      run.taskKey ?? '',
      run.sessionId ?? '',
      run.status,
      run.startedAt ? localTime(run.startedAt) : '',
      run.startedAt ? formatDuration(elapsedMs(run)) : '',
      describe(store, run),
    ]),
  );
  if (runs.some(({ status }) => status === 'queued') && (await lacksDaemon(store))) warn(NO_DAEMON);
}

function describe(store: Store, { id, kind, title, sessionId, waiting }: Run): string {
  const what =
    kind !== 'agent' ? `${kind}: ${title}` : sessionId ? `${title}: ${oneLine(previewOf(store, id), 50)}` : title;
  return waiting ? `${what} (waiting: ${waiting})` : what;
}
