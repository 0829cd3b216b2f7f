import type { CommandTree } from '../command-tree.ts';

export const WORKSPACE_COMMANDS: CommandTree = {
  add: { summary: 'Register a checkout that runs may borrow', load: () => import('./add.ts') },
  list: { summary: 'List the registered checkouts', load: () => import('./list.ts') },
  remove: { summary: 'Forget a checkout, and leave its files', load: () => import('./remove.ts') },
  show: { summary: 'Show what is not committed', load: () => import('./show.ts') },
  stash: { summary: 'Park the uncommitted work in the stash', load: () => import('./stash.ts') },
  commit: { summary: 'Commit the uncommitted work', load: () => import('./commit.ts') },
  reset: {
    summary: 'Go back to what origin has, saving the rest under a ref',
    load: () => import('./reset.ts'),
  },
  handoff: {
    summary: 'Push the branch, store the rest on the board, and reset',
    load: () => import('./handoff.ts'),
  },
  receive: { summary: 'Take over work that was handed off', load: () => import('./receive.ts') },
  handoffs: {
    summary: "List a project's hand-offs, or remove one",
    load: () => import('./handoffs.ts'),
  },
};
