// The flags of `add` and `update`. None has a default here, so that `update` can tell what was given.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseDuration } from '../../text/duration.ts';
import type { TriggerKind } from '../../triggers/trigger.ts';
import { allowAgents } from '../for-agents.ts';
import { envOption } from '../launch-options.ts';
import { jsonOption } from '../output.ts';
import { duration, nonBlank, repeated, wholeNumber } from '../values.ts';

export interface TriggerFlags {
  name?: string;
  cron?: string;
  at?: string;
  timezone?: string;
  message?: string;
  messageFile?: string;
  prefix?: string;
  shell?: string;
  timeout?: number;
  onFailure?: 'none' | 'agent' | 'card';
  forever?: boolean;
  once?: boolean;
  lifetimeTimeout?: number;
  retryExitCode?: number[];
  retryDelay?: number;
  agent?: string;
  model?: string;
  reasoningEffort?: string;
  provider?: string;
  profile?: string;
  env?: Record<string, string>;
  sessionId?: string;
  createSession?: boolean;
  createSessionPerRun?: boolean;
  card?: string | true;
  label?: string[];
  accept?: string[];
  cwd?: string;
  repo?: string;
  project?: string;
  json?: boolean;
}

const ONLY_FOR_PEOPLE = ['--cwd', '--repo', '--project', '--provider', '--profile', '--env'];
const LONGEST_LIFETIME_MS = 3650 * 86_400_000;

/** Each of these means a new session. */
export const NEW_SESSION = [
  'agent',
  'model',
  'reasoningEffort',
  'provider',
  'profile',
  'env',
  'createSession',
  'createSessionPerRun',
] as const;

export function addTriggerOptions(command: Command, kind: TriggerKind): Command {
  const what = kind === 'watch' ? 'the waiter' : 'a command to run';
  const options = [
    ...(kind === 'schedule' ? scheduleOptions() : watchOptions()),
    new Option('--shell <command>', `${what}, for sh -c`).argParser(nonBlank),
    new Option('--timeout <duration>', 'the limit on one run of the command; 0 is none (default: 6h)').argParser(
      durationOrZero,
    ),
    new Option('-m, --message <text>', "what the agent is told, or the card's details"),
    new Option('--message-file <file>', 'read the message from a file, or - for stdin').conflicts('message'),
    new Option('-a, --agent <name>', 'the agent of its new sessions (default: default_agent)').argParser(nonBlank),
    new Option('--model <name>', 'the model of its new sessions').argParser(nonBlank),
    new Option('--reasoning-effort <level>', 'how hard that model thinks').argParser(nonBlank),
    new Option('--provider <name>', 'a model endpoint named in the config').argParser(nonBlank),
    new Option('--profile <name>', 'the set of saved logins to use').argParser(nonBlank),
    envOption().default(undefined),
    new Option('--session-id <id>', "continue this session (default, for an agent: the agent's own)").conflicts([
      ...NEW_SESSION,
    ]),
    new Option('--create-session', 'start one session, and continue it each time').conflicts('createSessionPerRun'),
    new Option('--create-session-per-run', 'start a new session each time (default, for a person)'),
    new Option('--card [title]', 'plan a card, unless the last one is still open').conflicts([
      ...NEW_SESSION,
      'sessionId',
    ]),
    new Option('-l, --label <label>', 'a label for the card (repeatable)').argParser(repeated),
    new Option('--accept <criterion>', 'an acceptance criterion for the card (repeatable)').argParser(repeated),
    new Option('--name <name>', 'a name to list it by, which commands take in place of its id').argParser(nonBlank),
    new Option('--cwd <folder>', 'where the command runs (default: here)').argParser(nonBlank),
    new Option('--repo <folder>', 'the repository of its agent or card (default: the one at --cwd)').argParser(
      nonBlank,
    ),
    new Option('-p, --project <project>', "its project (default: the repository's)").argParser(nonBlank),
    jsonOption(),
  ];
  for (const option of options) command.addOption(option);
  allowAgents(
    command,
    options.flatMap(({ long = '' }) => (ONLY_FOR_PEOPLE.includes(long) ? [] : long)),
  );
  return command.argument('[command...]', `${what}, after --`);
}

function scheduleOptions(): Option[] {
  return [
    new Option('--cron <expression>', 'when it repeats, in five fields, such as "0 9 * * mon"').conflicts('at'),
    new Option('--at <time>', 'when it fires once: an ISO 8601 time, a time of day, or a delay such as +2h'),
    new Option('--timezone <zone>', "the zone of those times, such as Europe/Berlin (default: this machine's)"),
    new Option('--on-failure <what>', 'who gets a failed command, in place of a notice').choices([
      'none',
      'agent',
      'card',
    ]),
  ];
}

function watchOptions(): Option[] {
  const code = wholeNumber(1, 255);
  return [
    new Option('--forever', 'arm it again after each follow-up').conflicts('once'),
    new Option('--once', 'end it at its first event (default)'),
    new Option('--lifetime-timeout <duration>', 'end it after this long; 0 is never (default: 0)').argParser(lifetime),
    new Option('--retry-exit-code <code>', 'an exit code that means "not yet" (repeatable; default: 75)').argParser(
      (text, earlier: number[] = []) => [...earlier, code(text)],
    ),
    new Option('--retry-delay <duration>', 'the wait before the waiter runs again (default: 30s)').argParser(
      durationOrZero,
    ),
    new Option('--prefix <text>', 'text to put before the message'),
  ];
}

function durationOrZero(text: string): number {
  return /^\s*(none|0+(\.0+)?\s*[smhd]?)\s*$/i.test(text) ? 0 : duration(text);
}

/** A lifetime is a date in the store, not a timer, so it may be longer than other durations. */
function lifetime(text: string): number {
  const ms = parseDuration(text);
  if (!ms) return durationOrZero(text);
  if (ms <= LONGEST_LIFETIME_MS) return ms;
  throw new InvalidArgumentError('Use at most 3650d, or 0 for no limit.');
}
