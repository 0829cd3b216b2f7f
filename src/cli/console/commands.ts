import type { CommandTree } from '../command-tree.ts';

export const CONSOLE_COMMANDS: CommandTree = {
  machines: { summary: 'List the machines and their workspaces', load: () => import('./machines.ts') },
  start: { summary: "Start a run in a machine's workspace", load: () => import('./start.ts') },
  runs: { summary: 'List the latest runs', load: () => import('./runs.ts') },
  logs: { summary: "Print a run's transcript", load: () => import('./logs.ts') },
  send: { summary: "Send a further message to a run's session", load: () => import('./send.ts') },
  cancel: { summary: 'End a run, or take it off the queue', load: () => import('./cancel.ts') },
  workspace: {
    summary: "Show, stash, commit, reset, hand off or receive in a machine's workspace",
    load: () => import('./workspace.ts'),
  },
};
