import type { Command } from 'commander';

const GIVEN = new WeakSet<Command>();

/** Ends the command's help with these command lines. Only the first call for a command counts. */
export function examples(command: Command, lines: string[]): void {
  if (GIVEN.has(command)) return;
  GIVEN.add(command);
  command.addHelpText('after', ['', 'Examples:', ...lines.map((line) => `  ${line}`)].join('\n'));
}
