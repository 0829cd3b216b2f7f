import type { Command, CommanderError } from 'commander';
import leven from 'leven';
import type { CommandTree } from './command-tree.ts';
import { warn } from './output.ts';

/** What Commander's own message leaves out: a command under another parent, or the typo behind a missing option. */
export function suggest(program: Command, tree: CommandTree, { code }: CommanderError): void {
  const guess = guessFor(reached(program), tree, code);
  if (guess) warn(guess);
}

function guessFor(command: Command, tree: CommandTree, code: string): string | undefined {
  if (code === 'commander.unknownCommand') {
    const paths = pathsTo(command.args[0] ?? '', tree, 'vp');
    return paths.length > 0 ? `(Did you mean ${paths.join(', or ')}?)` : undefined;
  }
  if (code !== 'commander.missingMandatoryOptionValue') return undefined;
  // The words that it could not place stay in `args`.
  for (const typed of command.args.filter((word) => word.startsWith('--'))) {
    const flag = typed.split('=')[0] ?? '';
    const near = command.options.find(({ long, mandatory }) => mandatory && leven(long ?? '', flag) <= 2);
    if (near) return `(Did you mean ${near.long} for ${flag}?)`;
  }
  return undefined;
}

function reached(command: Command): Command {
  const child = command.commands.find((one) => one.name() === command.args[0]);
  return child ? reached(child) : command;
}

function pathsTo(wanted: string, tree: CommandTree, above: string): string[] {
  return Object.entries(tree).flatMap(([name, entry]) => [
    ...(name === wanted ? [`${above} ${name}`] : []),
    ...('commands' in entry ? pathsTo(wanted, entry.commands, `${above} ${name}`) : []),
  ]);
}
