import type { Command } from 'commander';

export type CommandTree = Record<
  string,
  { summary: string } & ({ commands: CommandTree } | { load(): Promise<{ define(command: Command): void }> })
>;

export const COMMANDS: CommandTree = {
  board: {
    summary: 'Plan cards, and let an agent work through them',
    commands: {},
  },

  task: {
    summary: 'Inspect and control runs of agents and commands',
    commands: {},
  },

  profile: {
    summary: 'Manage sets of saved logins',
    commands: {
      list: { summary: 'List the profiles', load: () => import('./profile/list.ts') },
      create: { summary: 'Create an empty profile', load: () => import('./profile/create.ts') },
      remove: { summary: 'Delete a profile and its logins', load: () => import('./profile/remove.ts') },
    },
  },

  config: {
    summary: 'Show settings, and allow directories',
    commands: {
      show: { summary: 'Show the settings in force, with secrets masked', load: () => import('./config/show.ts') },
      path: { summary: 'Show where settings and state are kept', load: () => import('./config/path.ts') },
      'allow-dir': { summary: 'Let agents work on a repository', load: () => import('./config/allow-dir.ts') },
      'remove-dir': { summary: 'Take a directory off the allowed list', load: () => import('./config/remove-dir.ts') },
      'list-allowed-dirs': {
        summary: 'List the allowed directories',
        load: () => import('./config/list-allowed-dirs.ts'),
      },
    },
  },
};
