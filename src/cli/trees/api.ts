import type { CommandTree } from '../commands.ts';

export const API_COMMANDS: CommandTree = {
  query: { summary: 'Read the store with SQL', load: () => import('../query.ts') },
};
