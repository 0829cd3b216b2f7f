import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Paths } from '../../config/paths.ts';
import { isInCrontab } from './cron.ts';
import { launchd } from './launchd.ts';
import { daemonName, type Manager, SERVICE_NAME } from './service.ts';
import { systemd } from './systemd.ts';

export const MANAGERS = { systemd, launchd };

export interface Installed {
  name: string;
  file: string;
  manager: Manager;
}

/** Whether a unit, a launch agent or a crontab line brings this state folder's daemon back after a reboot. */
export function isServiceInstalled(paths: Paths): boolean {
  const name = daemonName(paths);
  return installedServices().some((service) => service.name === name) || isInCrontab(name);
}

export function installedServices(): Installed[] {
  return Object.values(MANAGERS).flatMap((manager) => {
    const folder = manager.folder();
    return (existsSync(folder) ? readdirSync(folder).sort() : []).flatMap((file) => {
      const name = SERVICE_NAME.exec(file)?.[0];
      return name && manager.fileName(name) === file ? { name, file: join(folder, file), manager } : [];
    });
  });
}

export function serviceStates(): Promise<(Installed & { running: boolean })[]> {
  return Promise.all(
    installedServices().map(async (service) => ({
      ...service,
      running: await service.manager.isRunning(service.name),
    })),
  );
}
