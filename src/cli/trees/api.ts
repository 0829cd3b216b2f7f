import type { CommandTree } from '../commands.ts';

export const API_COMMANDS: CommandTree = {
  status: { summary: 'Show what is running, waiting, scheduled or wrong', load: () => import('../status.ts') },
  query: { summary: 'Read the store with SQL', load: () => import('../query.ts') },
};
