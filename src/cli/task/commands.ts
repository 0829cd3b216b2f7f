import type { CommandTree } from '../command-tree.ts';

export const TASK_COMMANDS: CommandTree = {
  create: { summary: 'Give an agent work in the background', load: () => import('./create.ts') },
  list: { summary: 'List the latest runs', load: () => import('./list.ts') },
  status: { summary: 'Show one run', load: () => import('./status.ts') },
  logs: { summary: "Print a run's transcript", load: () => import('./logs.ts') },
  cancel: {
    summary: 'End a run and what it delegated, and give its card back',
    load: () => import('./cancel.ts'),
  },
  rm: { summary: 'Remove ended runs and their transcripts', load: () => import('./rm.ts') },
};
