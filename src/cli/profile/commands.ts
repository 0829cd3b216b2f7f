import type { CommandTree } from '../command-tree.ts';

export const PROFILE_COMMANDS: CommandTree = {
  list: { summary: 'List the profiles', load: () => import('./list.ts') },
  create: { summary: 'Create an empty profile', load: () => import('./create.ts') },
  remove: { summary: 'Delete a profile and its logins', load: () => import('./remove.ts') },
};
