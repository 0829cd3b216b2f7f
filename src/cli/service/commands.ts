import type { CommandTree } from '../command-tree.ts';

export const SERVICE_COMMANDS: CommandTree = {
  install: {
    summary: 'Install a service and start it, or print a cron line',
    load: () => import('./install.ts'),
  },
  list: { summary: 'List the installed services', load: () => import('./list.ts') },
  uninstall: { summary: 'Stop a service and remove it', load: () => import('./uninstall.ts') },
};
