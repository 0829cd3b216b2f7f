import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Mode } from '../../../board/records.ts';
import { EXIT, UserError } from '../../../errors.ts';
import type { ShiftRequest } from '../../../host/shift.ts';
import { parseDuration } from '../../../text/duration.ts';
import { DEFAULT_TEMPLATE, namesEachTask, templateProblem } from '../../../worker/branch-name.ts';
import { type Budget, parseBudget } from '../../../worker/budget.ts';
import { MOST_JOBS } from '../../../worker/team.ts';
import { addLaunchOptions } from '../../launch-options.ts';
import { duration, durationOrNone, nonBlank, repeated, timed, wholeNumber } from '../../values.ts';
import { boardUrlOption, PROJECT_HELP } from '../options.ts';

export type WorkFlags = ShiftRequest['flags'] & {
  label?: string[];
  minReadiness?: number;
  task?: string;
  once?: boolean;
  max?: number;
  mode: Mode;
  jobs: number;
  budget?: Budget;
  workerBudget?: Budget;
  poll?: number;
  branchTemplate: string;
  existing: 'continue' | 'refuse';
  keepWorktree?: boolean;
  timeout: number;
  idleTimeout?: number;
  permissions?: 'auto' | 'ask';
  answerWait?: number;
  repair: number;
  onFail: 'planned' | 'blocked';
  maxAttempts?: number;
  parallel?: boolean;
  usageLimitWait: number;
  lease: number;
  json?: boolean;
  quiet?: boolean;
};

const FOR_IMPLEMENTING = 'branch-template existing keep-worktree repair on-fail max-attempts land push pr'.split(' ');

export function addWorkOptions(command: Command): Command {
  const oneOf = (flags: string, help: string, ...choices: string[]): Option => new Option(flags, help).choices(choices);
  command
    .argument('[project]', PROJECT_HELP)
    .optionsGroup('Which tasks:')
    .addOption(boardUrlOption())
    .option(
      '--name <name>',
      "the worker's name on the board (default: <agent>@<host>, or <agent>-review@<host>)",
      workerName,
    )
    .addOption(
      oneOf('--mode <mode>', 'implement Planned tasks, or review those in Review', 'implement', 'review').default(
        'implement',
      ),
    )
    .option('--label <label>', 'claim only tasks with this label (repeatable)', (text, labels?: string[]) =>
      repeated(nonBlank(text), labels),
    )
    .option('--min-readiness <score>', 'claim only tasks with at least this readiness, 1 to 10', wholeNumber(1, 10))
    .option('--task <key>', 'work on this one task, then exit', nonBlank)
    .option('--once', 'exit after one task')
    .addOption(
      new Option('--max <count>', 'exit after this many tasks').argParser(wholeNumber(1)).conflicts(['once', 'task']),
    )
    .option('--poll <duration>', 'when no task is left, wait for more, looking at least this often', duration)
    .optionsGroup('Where:')
    .option('--repo <path>', "the repository to work in (default: the task's)", nonBlank)
    .option('--worktree-dir <path>', 'where worktrees go (default: <repo>-worktrees)', nonBlank)
    .option('--base <ref>', "where new branches start (default: the repository's current branch)", nonBlank)
    .option(
      '--branch-template <template>',
      'from {issue}, {number}, {key} and {project}; with no issue, the key',
      template,
      DEFAULT_TEMPLATE,
    )
    .addOption(
      oneOf('--existing <action>', "when the task's branch exists already", 'continue', 'refuse').default('continue'),
    )
    .option('--no-fetch', 'do not fetch the base before each task')
    .option('--setup <command>', 'a shell command that installs dependencies before the agent starts', nonBlank)
    .option('--keep-worktree', "leave a handed-over task's worktree in place")
    .optionsGroup('The agent:')
    .requiredOption(
      '-a, --agent <name>',
      'claude, codex, gemini, opencode, stub, a named agent, or one from the config (required)',
      nonBlank,
    );
  return addLaunchOptions(command)
    .option('--fallback-agent <name>', 'the agent that takes over while the first is at its usage limit', nonBlank)
    .option('--budget <amount>', 'block a task that has used this much: dollars (5usd) or tokens (500k, 2m)', budget)
    .option('--worker-budget <amount>', 'sign off once this worker has used this much', budget)
    .option('-j, --jobs <count>', 'how many tasks to work at once; implies --parallel', wholeNumber(1, MOST_JOBS), 1)
    .option('--parallel', "do not wait for the profile's other runs")
    .addOption(
      timed('--usage-limit-wait <duration>', 'the pause after a usage limit that names no reset time', duration, '30m'),
    )
    .optionsGroup('Asking you, in vp inbox:')
    .addOption(
      oneOf('--permissions <mode>', 'with ask, a person approves commands and edits (default: auto)', 'auto', 'ask'),
    )
    .option(
      '--answer-wait <duration>',
      'how long a request waits, which may be 0, or none for no limit (default: answerSeconds)',
      answerWait,
    )
    .optionsGroup('Success and failure:')
    .option('--verify <command>', 'a shell command that must pass before the task moves to Review', nonBlank)
    .addOption(oneOf('--verify-on <place>', 'where it runs (default: sandbox)', 'sandbox', 'host'))
    .option('--repair <count>', 'how many times a failed verify goes back to the agent', wholeNumber(0, 20), 2)
    .addOption(timed('--timeout <duration>', 'the time limit for each task, or none', durationOrNone, '2h'))
    .option('--idle-timeout <duration>', 'end a run that prints nothing for this long', duration)
    .addOption(oneOf('--on-fail <where>', 'where a failed task goes', 'planned', 'blocked').default('planned'))
    .option(
      '--max-attempts <count>',
      "failed attempts before a task is blocked (default: the board's)",
      wholeNumber(1, 100),
    )
    .addOption(timed('--lease <duration>', 'how long a claim outlives the last heartbeat, 30s to 24h', lease, '10m'))
    .optionsGroup('After the hand-over:')
    .option('--land', 'merge each verified task into a base that is not checked out, and move it to Done')
    .option('--push', "push each verified branch to the base's remote")
    .addOption(new Option('--pr', 'push, and open a pull request on GitHub (needs GITHUB_TOKEN)').conflicts('land'))
    .optionsGroup('Output:')
    .option('--json', 'print one JSON event a line')
    .option('-q, --quiet', 'print only when something changed')
    .option('--dry-run', 'show what would be claimed and how it would run, and change nothing')
    .helpOption('-h, --help', 'display help for command');
}

export function toOptions(flags: WorkFlags, command: Command): ShiftRequest['options'] {
  const misplaced = command.options.find(
    (option) =>
      FOR_IMPLEMENTING.includes(option.name()) && command.getOptionValueSource(option.attributeName()) === 'cli',
  );
  if (flags.mode === 'review' && misplaced) {
    throw new UserError(
      `${misplaced.long} has no use with --mode review, which changes no branch. Leave it out.`,
      EXIT.usage,
    );
  }
  const { minReadiness, task, branchTemplate, existing, onFail, maxAttempts, provider } = flags;
  if (task === undefined && !namesEachTask(branchTemplate)) {
    throw new UserError(
      `--branch-template "${branchTemplate}" gives every task the same branch. Put {key} in it.`,
      EXIT.usage,
    );
  }
  const max = flags.once || task !== undefined ? 1 : (flags.max ?? Number.POSITIVE_INFINITY);
  return {
    ...{ max, minReadiness, task, branchTemplate, existing, onFail, maxAttempts, provider },
    mode: flags.mode,
    budget: flags.budget,
    workerBudget: flags.workerBudget,
    labels: flags.label ?? [],
    jobs: Math.min(flags.jobs, max),
    repairs: flags.repair,
    pollMs: flags.poll,
    keepWorktree: flags.keepWorktree ?? false,
    land: flags.land ?? false,
    timeoutMs: flags.timeout,
    idleTimeoutMs: flags.idleTimeout,
    permissions: flags.permissions,
    answerWaitMs: flags.answerWait,
    parallel: flags.parallel ?? flags.jobs > 1,
    usageLimitWaitMs: flags.usageLimitWait,
    leaseSeconds: Math.round(flags.lease / 1000),
  };
}

function workerName(text: string): string {
  // A board looks claims up by a list of names, split at commas.
  if (/[,\p{Cc}]/u.test(text) || text.length > 200)
    throw new InvalidArgumentError('Use up to 200 characters, with no comma.');
  return nonBlank(text);
}

function template(text: string): string {
  const problem = templateProblem(text.trim());
  if (problem) throw new InvalidArgumentError(problem);
  return text.trim();
}

function budget(text: string): Budget {
  const parsed = parseBudget(text);
  if (parsed) return parsed;
  throw new InvalidArgumentError('Use dollars, as in 2.50usd, or tokens, as in 500k, 2m or 9000tokens.');
}

function answerWait(text: string): number {
  return parseDuration(text) === 0 ? 0 : durationOrNone(text);
}

function lease(text: string): number {
  const ms = duration(text);
  if (ms < 30_000 || ms > 86_400_000) throw new InvalidArgumentError('Boards take a lease from 30s to 24h.');
  return ms;
}
