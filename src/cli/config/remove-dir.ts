import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { disallow } from '../../config/allowed-dirs.ts';
import { expandPath, findPaths } from '../../config/paths.ts';
import { UserError } from '../../errors.ts';
import { findCheckout } from '../../git/checkout.ts';
import { print } from '../output.ts';

export function define(command: Command): void {
  command.argument('[directory]', 'the repository, or any folder in it', '.').action(async (given: string) => {
    const paths = findPaths();
    const folder = expandPath(given);
    if (await disallow(paths, folder)) return print(`No longer allowed: ${folder}`);
    const checkout = existsSync(folder) ? await findCheckout(folder) : undefined;
    if (checkout && (await disallow(paths, checkout))) return print(`No longer allowed: ${checkout}`);
    throw new UserError(`${folder} is not on the allowed list. To see what is, run: vp config list-allowed-dirs`);
  });
}
