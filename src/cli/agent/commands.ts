import type { CommandTree } from '../command-tree.ts';

export const AGENT_COMMANDS: CommandTree = {
  create: { summary: 'Create a named agent', load: () => import('./create.ts') },
  list: { summary: 'List the named agents', load: () => import('./list.ts') },
  show: { summary: "Show a named agent's settings", load: () => import('./show.ts') },
  update: {
    summary: 'Change a named agent; an empty value clears a setting',
    load: () => import('./update.ts'),
  },
  remove: {
    summary: 'Archive a named agent, and pause its schedules and watches',
    load: () => import('./remove.ts'),
  },
};
