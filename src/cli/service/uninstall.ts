import type { Command } from 'commander';
import { findPaths } from '../../config/paths.ts';
import { EXIT, UserError } from '../../errors.ts';
import { uninstall } from '../../host/service/install.ts';
import { installedServices } from '../../host/service/installed.ts';
import { daemonName } from '../../host/service/service.ts';
import { examples } from '../examples.ts';
import { print, warn } from '../output.ts';

export function define(command: Command): void {
  command
    .argument('[service]', 'daemon, worker when there is only one, or a name from vp service list', 'daemon')
    .action(uninstallService);
  examples(command, ['vp service uninstall', 'vp service uninstall worker']);
}

async function uninstallService(given: string): Promise<void> {
  const all = installedServices();
  const wanted = given === 'daemon' ? daemonName(findPaths()) : given.replace(/\.(service|plist)$/, '');
  const matches = all.filter(({ name }) => (given === 'worker' ? name.startsWith('vp-worker') : name === wanted));
  const names = (matches.length > 0 ? matches : all).map(({ name }) => name).join(', ');
  if (given === 'worker' && matches.length > 1)
    throw new UserError(`Several workers are installed. Name one of: ${names}`, EXIT.usage);
  if (matches.length === 0) {
    const rest = names ? `Choose one of: ${names}.` : 'There is none at all.';
    throw new UserError(`No service "${given}" is installed. ${rest} A cron line is removed with crontab -e.`);
  }
  for (const service of matches) {
    const trouble = await uninstall(service);
    if (trouble) warn(`${trouble} If ${service.name} is running, it will until you stop it or log out.`);
    print(`${trouble ? 'Removed' : `Stopped ${service.name}, and removed`} ${service.file}.`);
  }
}
