import type { Command } from 'commander';
import { AGENTS_COMMANDS } from './trees/agents.ts';
import { API_COMMANDS } from './trees/api.ts';
import { CONSOLE_COMMANDS } from './trees/console.ts';
import { INBOX_COMMANDS } from './trees/inbox.ts';
import { SETUP_COMMANDS } from './trees/setup.ts';
import { TASKS_COMMANDS } from './trees/tasks.ts';
import { TRIGGERS_COMMANDS } from './trees/triggers.ts';
import { WORKSPACES_COMMANDS } from './trees/workspaces.ts';

export type CommandTree = Record<
  string,
  { summary: string } & ({ commands: CommandTree } | { load(): Promise<{ define(command: Command): void }> })
>;

export const COMMANDS: CommandTree = {
  board: {
    summary: 'Plan cards, and let an agent work through them',
    commands: {
      work: { summary: 'Let an agent work through the Planned cards', load: () => import('./board/work.ts') },
      add: { summary: 'Plan a card', load: () => import('./board/add.ts') },
      import: { summary: 'Add cards from a plan, or from GitHub issues', load: () => import('./board/import.ts') },
      export: { summary: "Print a project's cards as a plan", load: () => import('./board/export.ts') },
      list: { summary: "List a project's cards", load: () => import('./board/list.ts') },
      show: { summary: 'Show a card with its history and reports', load: () => import('./board/show.ts') },
      edit: { summary: "Change a card's fields", load: () => import('./board/edit.ts') },
      move: { summary: 'Move a card to a column, which also unblocks it', load: () => import('./board/move.ts') },
      review: {
        summary: 'Go through the cards in Review, and decide on each',
        load: () => import('./board/review.ts'),
      },
      diff: { summary: "Show what a card's branch changes", load: () => import('./board/diff.ts') },
      accept: {
        summary: "Land a card's work on its base, and move it to Done",
        load: () => import('./board/accept.ts'),
      },
      rework: { summary: 'Send a card in Review back with feedback', load: () => import('./board/rework.ts') },
      answer: { summary: "Answer a card's question, which unblocks it", load: () => import('./board/answer.ts') },
      pause: { summary: 'Let workers finish their cards and claim no more', load: () => import('./board/pause.ts') },
      resume: { summary: 'Let workers claim cards again', load: () => import('./board/resume.ts') },
      cancel: { summary: "End a card's run and return it to Planned", load: () => import('./board/cancel.ts') },
      stop: { summary: 'Make a worker give its card back and exit', load: () => import('./board/stop.ts') },
      workers: { summary: "List a project's workers", load: () => import('./board/workers.ts') },
      serve: {
        summary: 'Serve the embedded board to browsers and other machines',
        load: () => import('./board/serve.ts'),
      },
      project: {
        summary: "Manage the embedded board's projects",
        commands: {
          create: {
            summary: 'Create a project that has no repository of its own',
            load: () => import('./board/project/create.ts'),
          },
          list: { summary: 'List the projects', load: () => import('./board/project/list.ts') },
        },
      },
      token: {
        summary: 'Manage the tokens that the served board takes',
        commands: {
          create: {
            summary: 'Create a token for some projects, and show it once',
            load: () => import('./board/token/create.ts'),
          },
          list: { summary: 'List the tokens', load: () => import('./board/token/list.ts') },
          revoke: { summary: 'Make a token stop working at once', load: () => import('./board/token/revoke.ts') },
        },
      },
    },
  },

  ...TASKS_COMMANDS,
  ...INBOX_COMMANDS,
  ...AGENTS_COMMANDS,
  ...TRIGGERS_COMMANDS,
  ...WORKSPACES_COMMANDS,
  ...CONSOLE_COMMANDS,
  ...API_COMMANDS,
  ...SETUP_COMMANDS,

  init: { summary: 'Set a repository up, and prove its setup and verify commands', load: () => import('./init.ts') },

  shell: {
    summary: "Open a shell in the sandbox, on the base or in a task's worktree",
    load: () => import('./shell.ts'),
  },

  run: { summary: "Start an agent's own interface in the sandbox", load: () => import('./run.ts') },

  login: { summary: 'Log an agent in, for use in the sandbox', load: () => import('./login.ts') },

  clean: {
    summary: 'Remove worktrees whose work is saved, unused caches and expired logs',
    load: () => import('./clean.ts'),
  },

  profile: {
    summary: 'Manage sets of saved logins',
    commands: {
      list: { summary: 'List the profiles', load: () => import('./profile/list.ts') },
      create: { summary: 'Create an empty profile', load: () => import('./profile/create.ts') },
      remove: { summary: 'Delete a profile and its logins', load: () => import('./profile/remove.ts') },
    },
  },

  config: {
    summary: 'Show settings, and allow directories',
    commands: {
      show: { summary: 'Show the settings in force, with secrets masked', load: () => import('./config/show.ts') },
      path: { summary: 'Show where settings and state are kept', load: () => import('./config/path.ts') },
      'allow-dir': { summary: 'Let agents work on a repository', load: () => import('./config/allow-dir.ts') },
      'remove-dir': { summary: 'Take a directory off the allowed list', load: () => import('./config/remove-dir.ts') },
      'list-allowed-dirs': {
        summary: 'List the allowed directories',
        load: () => import('./config/list-allowed-dirs.ts'),
      },
    },
  },
};
