import type { Command } from 'commander';

/** Ends the command's help with these command lines. */
export function examples(command: Command, lines: string[]): void {
  command.addHelpText('after', ['', 'Examples:', ...lines.map((line) => `  ${line}`)].join('\n'));
}
