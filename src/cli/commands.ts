import { AGENT_COMMANDS } from './agent/commands.ts';
import { BOARD_COMMANDS } from './board/commands.ts';
import type { CommandTree } from './command-tree.ts';
import { CONFIG_COMMANDS } from './config/commands.ts';
import { CONSOLE_COMMANDS } from './console/commands.ts';
import { PROFILE_COMMANDS } from './profile/commands.ts';
import { SCHEDULE_COMMANDS } from './schedule/commands.ts';
import { SERVICE_COMMANDS } from './service/commands.ts';
import { SESSION_COMMANDS } from './session/commands.ts';
import { TASK_COMMANDS } from './task/commands.ts';
import { WATCH_COMMANDS } from './watch/commands.ts';
import { WORKSPACE_COMMANDS } from './workspace/commands.ts';

export const COMMANDS: CommandTree = {
  board: { summary: 'Plan cards, and let an agent work through them', commands: BOARD_COMMANDS },
  init: { summary: 'Set a repository up, and prove its setup and verify commands', load: () => import('./init.ts') },
  doctor: {
    summary: 'Check all that a worker needs, and say how to fix what is wrong',
    load: () => import('./doctor.ts'),
  },
  login: { summary: 'Log an agent in, for use in the sandbox', load: () => import('./login.ts') },
  inbox: {
    summary: "Answer agents' questions and permission requests, and read notices",
    load: () => import('./inbox/inbox.ts'),
  },
  status: { summary: 'Show what is running, waiting, scheduled or wrong', load: () => import('./status.ts') },
  task: { summary: 'Start, inspect and control runs of agents and commands', commands: TASK_COMMANDS },
  session: {
    summary: "Inspect agents' conversations, and the messages that wait for them",
    commands: SESSION_COMMANDS,
  },
  agent: { summary: 'Manage named agents: a backend with its own model and system prompt', commands: AGENT_COMMANDS },
  schedule: { summary: 'Send a message, plan a card or run a command at set times', commands: SCHEDULE_COMMANDS },
  watch: { summary: 'Send a message or plan a card when a command reports an event', commands: WATCH_COMMANDS },
  daemon: { summary: 'Run background work, schedules and watches', load: () => import('./daemon.ts') },
  service: {
    summary: 'Keep the daemon or a worker running, with systemd, launchd or cron',
    commands: SERVICE_COMMANDS,
  },
  workspace: {
    summary: 'Lend your checkouts to runs, and move their work between machines',
    commands: WORKSPACE_COMMANDS,
  },
  console: { summary: "Start and follow runs on a board's machines, as its page does", commands: CONSOLE_COMMANDS },
  query: { summary: 'Read the store with SQL', load: () => import('./query.ts') },
  shell: {
    summary: "Open a shell in the sandbox, on the base or in a task's worktree",
    load: () => import('./shell.ts'),
  },
  run: { summary: "Start an agent's own interface in the sandbox", load: () => import('./run.ts') },
  clean: {
    summary: 'Remove worktrees whose work is saved, unused caches and expired logs',
    load: () => import('./clean.ts'),
  },
  profile: { summary: 'Manage sets of saved logins', commands: PROFILE_COMMANDS },
  config: { summary: 'Show settings, and allow directories', commands: CONFIG_COMMANDS },
  completion: {
    summary: 'Print the script that makes Tab complete vp in a shell',
    load: () => import('./completion.ts'),
  },
};
