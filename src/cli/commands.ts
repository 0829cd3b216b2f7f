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
    commands: {},
  },

  config: {
    summary: 'Show settings, and allow directories',
    commands: {},
  },
};
