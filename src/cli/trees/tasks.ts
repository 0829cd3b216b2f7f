import type { CommandTree } from '../commands.ts';

export const TASKS_COMMANDS: CommandTree = {
  task: {
    summary: 'Inspect and control runs of agents and commands',
    commands: {
      list: { summary: 'List the latest runs', load: () => import('../task/list.ts') },
      status: { summary: 'Show one run', load: () => import('../task/status.ts') },
      logs: { summary: "Print a run's transcript", load: () => import('../task/logs.ts') },
      cancel: { summary: 'End a run, and give its card back', load: () => import('../task/cancel.ts') },
      rm: { summary: 'Remove ended runs and their transcripts', load: () => import('../task/rm.ts') },
    },
  },
};
