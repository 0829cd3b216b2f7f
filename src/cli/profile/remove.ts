import type { Command } from 'commander';
import { findPaths } from '../../config/paths.ts';
import { removeProfile, requireRemovable } from '../../config/profiles.ts';
import { UserError } from '../../errors.ts';
import { acquireProfileLock } from '../../runs/profile-lock.ts';
import { confirm } from '../confirm.ts';
import { print } from '../output.ts';

export function define(command: Command): void {
  command
    .argument('<name>', 'the profile')
    .option('-y, --yes', 'do not ask first')
    .action(async (name: string, options: { yes?: boolean }) => {
      const paths = findPaths();
      requireRemovable(paths, name);
      if (!options.yes && !(await confirm(`Delete the profile ${name} and its logins?`))) {
        throw new UserError(
          `The profile ${name} was kept. To delete it and its logins, run: vp profile remove ${name} -y`,
        );
      }
      const lock = await acquireProfileLock(paths, name, {
        holder: 'vp profile remove',
        onWait(holder) {
          throw new UserError(`The profile ${name} is in use by ${holder}. Remove it once that has ended.`);
        },
      });
      try {
        removeProfile(paths, name);
      } finally {
        lock.release();
      }
      print(`Removed the profile ${name}.`);
    });
}
