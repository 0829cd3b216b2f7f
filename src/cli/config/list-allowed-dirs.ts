import type { Command } from 'commander';
import { listAllowed } from '../../config/allowed-dirs.ts';
import { findPaths } from '../../config/paths.ts';
import { jsonOption, print, printJson, warn } from '../output.ts';

export function define(command: Command): void {
  command.addOption(jsonOption()).action((options: { json?: boolean }) => {
    const directories = listAllowed(findPaths());
    if (options.json) printJson(directories);
    else if (directories.length > 0) print(directories.join('\n'));
    else warn('No directory is allowed yet. In a repository, run: vp config allow-dir');
  });
}
