import type { Command } from 'commander';
import { loadConfig } from '../config/load.ts';
import { findPaths } from '../config/paths.ts';
import { MOST, readStatus, type Status } from '../host/status/status.ts';
import { callerOf } from '../runs/caller.ts';
import { Store } from '../store/store.ts';
import { oneLine } from '../text/plain.ts';
import { localTime } from '../text/time.ts';
import { timeSince } from './board/wording.ts';
import { examples } from './examples.ts';
import { allowAgents } from './for-agents.ts';
import { jsonOption, print, printJson, printTable } from './output.ts';

type ListName = Status['truncated'][number];

const SHOWN = 10;

export function define(command: Command): void {
  command.addOption(jsonOption()).action(async (flags: { json?: boolean }) => {
    const paths = findPaths();
    const store = new Store(paths.state);
    try {
      const status = await readStatus(store, loadConfig(paths, undefined).config.board, callerOf(store)?.scope);
      if (flags.json) printJson(status);
      else show(status);
    } finally {
      store.close();
    }
  });
  allowAgents(command, ['--json']);
  examples(command, ['vp status', 'vp status --json | jq .anomalies']);
}

function show(status: Status): void {
  let sections = 0;

  function section<Name extends ListName>(
    name: Name,
    more: string,
    columns: Record<string, (entry: Status[Name][number]) => string | null | undefined | false>,
  ): void {
    const entries: Status[Name][number][] = status[name];
    if (entries.length === 0) return;
    sections++;
    const amount = status.truncated.includes(name) ? `over ${MOST}` : entries.length;
    print(`\n${name[0]?.toUpperCase()}${name.slice(1)} (${amount})`);
    const rows = entries.slice(0, SHOWN).map((entry) => Object.values(columns).map((cell) => cell(entry) || ''));
    printTable(Object.keys(columns), rows);
    if (entries.length > SHOWN) print(`More: ${more}`);
  }

  print(heading(status));
  section('anomalies', 'vp status --json', { CODE: ({ code }) => code, WHAT: ({ text }) => text });
  section('requests', 'vp inbox', {
    ID: ({ id }) => id,
    KIND: ({ kind }) => kind,
    FOR: ({ taskKey, project }) => taskKey ?? project,
    AGE: ({ createdAt }) => timeSince(createdAt),
    WHAT: ({ text }) => oneLine(text, 80),
  });
  section('runs', 'vp task list', {
    ID: ({ id }) => id,
    FOR: ({ taskKey, project }) => taskKey ?? project,
    STATUS: ({ status }) => status,
    AGE: ({ startedAt, createdAt }) => timeSince(startedAt ?? createdAt),
    WHAT: ({ kind, title, waiting }) =>
      `${kind === 'agent' ? '' : `${kind}: `}${oneLine(title, 60)}${waiting ? ` (waiting: ${waiting})` : ''}`,
  });
  section('workers', 'vp board workers', {
    NAME: ({ name }) => name,
    PROJECT: ({ project }) => project,
    AGENT: ({ agent }) => agent,
    STATUS: ({ status }) => status,
    DOING: ({ status, taskKey, taskTitle, statusReason }) =>
      status === 'working' ? `${taskKey}: ${oneLine(taskTitle ?? '', 60)}` : statusReason,
  });
  section('pauses', 'vp status --json', {
    WHAT: ({ kind, what }) => (kind === 'project' ? `project ${what}` : what),
    UNTIL: ({ until, what }) => (until ? localTime(until) : `vp board resume ${what}`),
    WHY: ({ reason }) => reason,
  });
  section('watches', 'vp watch list', {
    ID: ({ id }) => id,
    PROJECT: ({ project }) => project,
    STATE: ({ phase }) => phase,
    NAME: ({ name }) => name,
  });
  section('schedules', 'vp schedule list', {
    ID: ({ id }) => id,
    PROJECT: ({ project }) => project,
    NEXT: ({ nextAt }) => nextAt && localTime(nextAt),
    NAME: ({ name }) => name,
  });
  if (sections === 0) print('Nothing is running, waiting or scheduled.');
}

function heading({ daemon, project }: Status): string {
  const state = !daemon
    ? 'is not running'
    : daemon.stopping
      ? 'is stopping'
      : `has run for ${timeSince(daemon.startedAt)}${daemon.onDemand ? ', on demand' : ''} (pid ${daemon.pid})`;
  return `${project ? `Project ${project}. ` : ''}The daemon ${state}.`;
}
