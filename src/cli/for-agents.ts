import type { Command } from 'commander';

const OPEN = new WeakMap<Command, string[]>();

/** Lets agents use the command from their sandbox, with these flags and no others. */
export function allowAgents(command: Command, flags: string[]): void {
  OPEN.set(command, flags);
}

export function flagsForAgents(command: Command): string[] | undefined {
  return OPEN.get(command);
}
