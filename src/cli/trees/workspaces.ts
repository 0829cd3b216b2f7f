import type { CommandTree } from '../commands.ts';

export const WORKSPACES_COMMANDS: CommandTree = {
  workspace: {
    summary: 'Lend your checkouts to runs, and move their work between machines',
    commands: {
      add: { summary: 'Register a checkout that runs may borrow', load: () => import('../workspace/add.ts') },
      list: { summary: 'List the registered checkouts', load: () => import('../workspace/list.ts') },
      remove: { summary: 'Forget a checkout, and leave its files', load: () => import('../workspace/remove.ts') },
      show: { summary: 'Show what is not committed', load: () => import('../workspace/show.ts') },
      stash: { summary: 'Park the uncommitted work in the stash', load: () => import('../workspace/stash.ts') },
      commit: { summary: 'Commit the uncommitted work', load: () => import('../workspace/commit.ts') },
      reset: {
        summary: 'Go back to what origin has, saving the rest under a ref',
        load: () => import('../workspace/reset.ts'),
      },
      handoff: {
        summary: 'Push the branch, store the rest on the board, and reset',
        load: () => import('../workspace/handoff.ts'),
      },
      receive: { summary: 'Take over work that was handed off', load: () => import('../workspace/receive.ts') },
      handoffs: {
        summary: "List a project's hand-offs, or remove one",
        load: () => import('../workspace/handoffs.ts'),
      },
    },
  },
};
