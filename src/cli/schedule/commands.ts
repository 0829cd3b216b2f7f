import type { CommandTree } from '../command-tree.ts';

export const SCHEDULE_COMMANDS: CommandTree = {
  add: { summary: 'Add a schedule', load: () => import('./add.ts') },
  list: { summary: 'List the schedules', load: () => import('./list.ts') },
  show: { summary: 'Show a schedule and its latest firings', load: () => import('./show.ts') },
  update: { summary: 'Change a schedule', load: () => import('./update.ts') },
  pause: { summary: 'Keep a schedule from firing', load: () => import('./pause.ts') },
  resume: { summary: 'Let a schedule fire again', load: () => import('./resume.ts') },
  run: { summary: 'Fire a schedule now, besides its own times', load: () => import('./run.ts') },
  remove: { summary: 'Remove a schedule', load: () => import('./remove.ts') },
};
