import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { plain } from '../text/plain.ts';
import { explainAbsent } from './absent.ts';
import type { CommandTree } from './command-tree.ts';
import { COMMANDS } from './commands.ts';

const FIRST_STEPS = `
Examples:
  vp login claude
  vp init
  vp board add "Export reports as CSV"
  vp board work --agent claude
  vp doctor`;

/** Builds the command tree. Only the commands that `wanted` picks get their code loaded and their options declared. */
export async function createProgram(wanted: (path: string[]) => boolean, forHelp = false): Promise<Command> {
  const program = new Command('vp')
    .description(manifest.description)
    .version(manifest.version)
    .configureOutput({ outputError: (text, write) => write(plain(explainAbsent(text))) })
    .addHelpText('after', FIRST_STEPS)
    .exitOverride();
  await attach(program, COMMANDS, []);
  return program;

  async function attach(parent: Command, tree: CommandTree, above: string[]): Promise<void> {
    for (const [name, entry] of Object.entries(tree)) {
      const path = [...above, name];
      const command = parent.command(name).description(entry.summary);
      if (!wanted(path)) continue;
      if ('commands' in entry) await attach(command, entry.commands, path);
      else {
        (await entry.load()).define(command);
        if (forHelp) (await import('./example-table.ts')).addListedExamples(command, path);
      }
    }
  }
}
