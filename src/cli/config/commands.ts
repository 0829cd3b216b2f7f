import type { CommandTree } from '../command-tree.ts';

export const CONFIG_COMMANDS: CommandTree = {
  show: { summary: 'Show the settings in force, with secrets masked', load: () => import('./show.ts') },
  path: { summary: 'Show where settings and state are kept', load: () => import('./path.ts') },
  'allow-dir': { summary: 'Let agents work on a repository', load: () => import('./allow-dir.ts') },
  'remove-dir': { summary: 'Take a directory off the allowed list', load: () => import('./remove-dir.ts') },
  'list-allowed-dirs': {
    summary: 'List the allowed directories',
    load: () => import('./list-allowed-dirs.ts'),
  },
};
