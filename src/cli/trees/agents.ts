import type { CommandTree } from '../commands.ts';

export const AGENTS_COMMANDS: CommandTree = {
  agent: {
    summary: 'Manage named agents: a backend with its own model and system prompt',
    commands: {
      create: { summary: 'Create a named agent', load: () => import('../agent/create.ts') },
      list: { summary: 'List the named agents', load: () => import('../agent/list.ts') },
      show: { summary: "Show a named agent's settings", load: () => import('../agent/show.ts') },
      update: {
        summary: 'Change a named agent; an empty value clears a setting',
        load: () => import('../agent/update.ts'),
      },
      remove: {
        summary: 'Archive a named agent, and pause its schedules and watches',
        load: () => import('../agent/remove.ts'),
      },
    },
  },
};
