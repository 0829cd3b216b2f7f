import type { CommandTree } from '../commands.ts';

export const TASKS_COMMANDS: CommandTree = {
  task: {
    summary: 'Start, inspect and control runs of agents and commands',
    commands: {
      create: { summary: 'Give an agent work in the background', load: () => import('../task/create.ts') },
      list: { summary: 'List the latest runs', load: () => import('../task/list.ts') },
      status: { summary: 'Show one run', load: () => import('../task/status.ts') },
      logs: { summary: "Print a run's transcript", load: () => import('../task/logs.ts') },
      cancel: {
        summary: 'End a run and what it delegated, and give its card back',
        load: () => import('../task/cancel.ts'),
      },
      rm: { summary: 'Remove ended runs and their transcripts', load: () => import('../task/rm.ts') },
    },
  },

  session: {
    summary: "Inspect agents' conversations, and the messages that wait for them",
    commands: {
      list: { summary: 'List the sessions', load: () => import('../session/list.ts') },
      show: { summary: 'Show a session with its latest turns', load: () => import('../session/show.ts') },
      update: { summary: 'Rename, show or hide a session', load: () => import('../session/update.ts') },
      'send-now': {
        summary: "Send a session's next queued message into its live turn",
        load: () => import('../session/send-now.ts'),
      },
      queue: {
        summary: "Manage a session's queued messages",
        commands: {
          list: { summary: 'List the queued messages, next first', load: () => import('../session/queue/list.ts') },
          remove: { summary: 'Take a message out of the queue', load: () => import('../session/queue/remove.ts') },
        },
      },
    },
  },

  daemon: { summary: 'Run background work, schedules and watches', load: () => import('../daemon.ts') },
};
