import type { CommandTree } from '../commands.ts';

export const CONSOLE_COMMANDS: CommandTree = {
  console: {
    summary: "Start and follow runs on a board's machines, as its page does",
    commands: {
      machines: { summary: 'List the machines and their workspaces', load: () => import('../console/machines.ts') },
      start: { summary: "Start a run in a machine's workspace", load: () => import('../console/start.ts') },
      runs: { summary: 'List the latest runs', load: () => import('../console/runs.ts') },
      logs: { summary: "Print a run's transcript", load: () => import('../console/logs.ts') },
      send: { summary: "Send a further message to a run's session", load: () => import('../console/send.ts') },
      cancel: { summary: 'End a run, or take it off the queue', load: () => import('../console/cancel.ts') },
      workspace: {
        summary: "Show, stash, commit, reset, hand off or receive in a machine's workspace",
        load: () => import('../console/workspace.ts'),
      },
    },
  },
};
