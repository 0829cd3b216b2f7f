import { type Command, Option } from 'commander';
import { findPaths, repositoryConfigFile, userConfigFile } from '../../config/paths.ts';
import { UserError } from '../../errors.ts';
import { findCheckout } from '../../git/checkout.ts';
import { jsonOption, print, printJson } from '../output.ts';

export function define(command: Command): void {
  command
    .addOption(new Option('--global', "print only the user's config file").conflicts(['project', 'json']))
    .addOption(new Option('--project', "print only the repository's config file").conflicts('json'))
    .addOption(jsonOption())
    .action(async (options: { global?: boolean; project?: boolean; json?: boolean }) => {
      const paths = findPaths();
      const global = userConfigFile(paths);
      if (options.global) return print(global);
      const checkout = await findCheckout(process.cwd());
      const project = checkout ? repositoryConfigFile(checkout) : null;
      if (options.json) return printJson({ global, project, state: paths.state });
      if (!options.project) return print(`Global:  ${global}\nProject: ${project ?? 'none'}\nState:   ${paths.state}`);
      if (!project) throw new UserError(`${process.cwd()} is not in a git repository. Run this inside one.`);
      print(project);
    });
}
