import type { CommandTree } from '../commands.ts';

export const SETUP_COMMANDS: CommandTree = {
  service: {
    summary: 'Keep the daemon or a worker running, with systemd, launchd or cron',
    commands: {
      install: {
        summary: 'Install a service and start it, or print a cron line',
        load: () => import('../service/install.ts'),
      },
      list: { summary: 'List the installed services', load: () => import('../service/list.ts') },
      uninstall: { summary: 'Stop a service and remove it', load: () => import('../service/uninstall.ts') },
    },
  },
  doctor: {
    summary: 'Check all that a worker needs, and say how to fix what is wrong',
    load: () => import('../doctor.ts'),
  },
  completion: {
    summary: 'Print the script that makes Tab complete vp in a shell',
    load: () => import('../completion.ts'),
  },
};
