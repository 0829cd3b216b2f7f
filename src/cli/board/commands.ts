import type { CommandTree } from '../command-tree.ts';

export const BOARD_COMMANDS: CommandTree = {
  work: { summary: 'Let an agent work through the Planned cards', load: () => import('./work.ts') },
  add: { summary: 'Plan a card', load: () => import('./add.ts') },
  import: { summary: 'Add cards from a plan, or from GitHub issues', load: () => import('./import.ts') },
  export: { summary: "Print a project's cards as a plan", load: () => import('./export.ts') },
  list: { summary: "List a project's cards", load: () => import('./list.ts') },
  show: { summary: 'Show a card with its history and reports', load: () => import('./show.ts') },
  edit: { summary: "Change a card's fields", load: () => import('./edit.ts') },
  move: { summary: 'Move a card to a column, which also unblocks it', load: () => import('./move.ts') },
  review: {
    summary: 'Go through the cards in Review, and decide on each',
    load: () => import('./review.ts'),
  },
  diff: { summary: "Show what a card's branch changes", load: () => import('./diff.ts') },
  accept: {
    summary: "Land a card's work on its base, and move it to Done",
    load: () => import('./accept.ts'),
  },
  rework: { summary: 'Send a card in Review back with feedback', load: () => import('./rework.ts') },
  answer: { summary: "Answer a card's question, which unblocks it", load: () => import('./answer.ts') },
  pause: { summary: 'Let workers finish their cards and claim no more', load: () => import('./pause.ts') },
  resume: { summary: 'Let workers claim cards again', load: () => import('./resume.ts') },
  cancel: { summary: "End a card's run and return it to Planned", load: () => import('./cancel.ts') },
  stop: { summary: 'Make a worker give its card back and exit', load: () => import('./stop.ts') },
  workers: { summary: "List a project's workers", load: () => import('./workers.ts') },
  serve: {
    summary: 'Serve the embedded board to browsers and other machines',
    load: () => import('./serve.ts'),
  },
  project: {
    summary: "Manage the embedded board's projects",
    commands: {
      create: {
        summary: 'Create a project that has no repository of its own',
        load: () => import('./project/create.ts'),
      },
      list: { summary: 'List the projects', load: () => import('./project/list.ts') },
    },
  },
  token: {
    summary: 'Manage the tokens that the served board takes',
    commands: {
      create: {
        summary: 'Create a token for some projects, and show it once',
        load: () => import('./token/create.ts'),
      },
      list: { summary: 'List the tokens', load: () => import('./token/list.ts') },
      revoke: { summary: 'Make a token stop working at once', load: () => import('./token/revoke.ts') },
    },
  },
};
