import type { CommandTree } from '../commands.ts';

export const TRIGGERS_COMMANDS: CommandTree = {
  schedule: {
    summary: 'Send a message, plan a card or run a command at set times',
    commands: {
      add: { summary: 'Add a schedule', load: () => import('../schedule/add.ts') },
      list: { summary: 'List the schedules', load: () => import('../schedule/list.ts') },
      show: { summary: 'Show a schedule and its latest firings', load: () => import('../schedule/show.ts') },
      update: { summary: 'Change a schedule', load: () => import('../schedule/update.ts') },
      pause: { summary: 'Keep a schedule from firing', load: () => import('../schedule/pause.ts') },
      resume: { summary: 'Let a schedule fire again', load: () => import('../schedule/resume.ts') },
      run: { summary: 'Fire a schedule now, besides its own times', load: () => import('../schedule/run.ts') },
      remove: { summary: 'Remove a schedule', load: () => import('../schedule/remove.ts') },
    },
  },
  watch: {
    summary: 'Send a message or plan a card when a command reports an event',
    commands: {
      add: { summary: 'Add a watch, and arm it', load: () => import('../watch/add.ts') },
      list: { summary: 'List the watches', load: () => import('../watch/list.ts') },
      show: { summary: 'Show a watch and its latest events', load: () => import('../watch/show.ts') },
      update: { summary: 'Change a watch', load: () => import('../watch/update.ts') },
      pause: { summary: "End a watch's waiter, and keep the watch", load: () => import('../watch/pause.ts') },
      resume: { summary: 'Arm a watch again', load: () => import('../watch/resume.ts') },
      remove: { summary: "End a watch's waiter, and remove the watch", load: () => import('../watch/remove.ts') },
    },
  },
};
