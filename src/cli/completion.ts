import { basename } from 'node:path';
import { Argument, type Command, Option } from 'commander';
import { candidatesFor } from './completion/candidates.ts';
import { SCRIPTS } from './completion/scripts.ts';
import { examples } from './examples.ts';
import { print } from './output.ts';

export function define(command: Command): void {
  command
    .addArgument(new Argument('<shell>', 'the shell to print a script for').choices(Object.keys(SCRIPTS)))
    .addOption(new Option('--complete', 'list what may stand for the last of the words after --').hideHelp())
    .allowExcessArguments()
    .action(async (shell: keyof typeof SCRIPTS, { complete }: { complete?: boolean }) => {
      if (!complete)
        return print(SCRIPTS[shell](basename(process.argv[1] ?? '') === 'vp-board-worker' ? 'vp-board-worker' : 'vp'));
      const found = await candidatesFor(command.parent ?? command, command.args.slice(1));
      if (found === 'files') print(':files');
      else for (const { word, about } of found) print(`${word}\t${about}`);
    });
  examples(command, [
    'vp completion bash >> ~/.bashrc',
    'vp completion zsh >> ~/.zshrc',
    'vp completion fish > ~/.config/fish/completions/vp.fish',
  ]);
}
