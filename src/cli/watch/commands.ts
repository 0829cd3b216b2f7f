import type { CommandTree } from '../command-tree.ts';

export const WATCH_COMMANDS: CommandTree = {
  add: { summary: 'Add a watch, and arm it', load: () => import('./add.ts') },
  list: { summary: 'List the watches', load: () => import('./list.ts') },
  show: { summary: 'Show a watch and its latest events', load: () => import('./show.ts') },
  update: { summary: 'Change a watch', load: () => import('./update.ts') },
  pause: { summary: "End a watch's waiter, and keep the watch", load: () => import('./pause.ts') },
  resume: { summary: 'Arm a watch again', load: () => import('./resume.ts') },
  remove: { summary: "End a watch's waiter, and remove the watch", load: () => import('./remove.ts') },
};
