import type { Command } from 'commander';
import { allow, isAllowable, requireAllowable } from '../../config/allowed-dirs.ts';
import { findPaths } from '../../config/paths.ts';
import { findCheckout } from '../../git/checkout.ts';
import { print } from '../output.ts';

export function define(command: Command): void {
  command.argument('[directory]', 'the repository, or any folder in it', '.').action(async (given: string) => {
    const folder = requireAllowable(given);
    // Agents get whole repositories. One that is the home folder, as with dotfiles, is not what the user means.
    const checkout = await findCheckout(folder);
    const directory = checkout && isAllowable(checkout) ? checkout : folder;
    const added = await allow(findPaths(), directory);
    print(`${added ? 'Allowed' : 'Already allowed'}: ${directory}`);
    if (directory !== folder) print(`That is the repository that holds ${folder}.`);
    if (!checkout) print('It is not a git repository. Repositories inside it must each be allowed.');
  });
}
