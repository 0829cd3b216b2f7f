import type { Command } from 'commander';

/** Names and summaries are always at hand, and a command's code is loaded only when it is wanted. */
export type CommandTree = Record<
  string,
  { summary: string } & ({ commands: CommandTree } | { load(): Promise<{ define(command: Command): void }> })
>;
