import type { CommandTree } from '../command-tree.ts';

export const SESSION_COMMANDS: CommandTree = {
  list: { summary: 'List the sessions', load: () => import('./list.ts') },
  show: { summary: 'Show a session with its latest turns', load: () => import('./show.ts') },
  update: { summary: 'Rename, show or hide a session', load: () => import('./update.ts') },
  'send-now': {
    summary: "Send a session's next queued message into its live turn",
    load: () => import('./send-now.ts'),
  },
  queue: {
    summary: "Manage a session's queued messages",
    commands: {
      list: { summary: 'List the queued messages, next first', load: () => import('./queue/list.ts') },
      remove: { summary: 'Take a message out of the queue', load: () => import('./queue/remove.ts') },
    },
  },
};
