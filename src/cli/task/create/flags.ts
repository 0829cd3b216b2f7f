import { type Command, InvalidArgumentError, Option } from 'commander';
import type { LaunchSettings } from '../../../runs/launch.ts';
import { isBranchName } from '../../../worker/branch-name.ts';
import { allowAgents } from '../../for-agents.ts';
import { addLaunchOptions } from '../../launch-options.ts';
import { jsonOption } from '../../output.ts';
import { durationOrNone, nonBlank, timed } from '../../values.ts';

export interface CreateFlags extends Omit<LaunchSettings, 'variables'> {
  messageFile?: string;
  sessionId?: string;
  forkSelf?: boolean;
  forkSession?: string;
  queue?: boolean;
  sync?: boolean;
  waitTimeout: number;
  callback: boolean;
  callbackSessionId?: string;
  visible?: boolean;
  model?: string;
  reasoningEffort?: string;
  project?: string;
  repo?: string;
  workspace?: true | string;
  allowDirty?: boolean;
  branch?: string;
  base?: string;
  env: Record<string, string>;
  timeout: number;
  json?: boolean;
}

const OF_A_PLACE = ['project', 'repo', 'workspace', 'branch', 'base'];
const OF_A_SESSION =
  `visible model reasoningEffort profile sandbox network provider permissions parallel ikwid env overlay
  worktreeDir`.split(/\s+/);

const FOR_AGENTS = `--message-file --session-id --fork-self --fork-session --queue --send-now --sync --wait-timeout
  --no-callback --callback-session-id --visible --model --reasoning-effort --base --timeout --json`.split(/\s+/);

export function addCreateOptions(command: Command): void {
  const valued = (flags: string, text: string): Option => new Option(flags, text).argParser(nonBlank);
  command
    .option('--message-file <file>', 'read the prompt from a file, or from stdin with -', nonBlank)
    .addOption(
      timed(
        '--timeout <duration>',
        'the time limit; 0 or none lifts it, and it pauses while a person is asked',
        limit,
        '2h',
      ),
    )
    .addOption(jsonOption())
    .optionsGroup('Which session (default: a new one):')
    .addOption(
      valued('--session-id <id>', 'send the prompt to this session, which keeps its settings').conflicts([
        ...['forkSelf', 'forkSession', ...OF_A_PLACE, ...OF_A_SESSION],
      ]),
    )
    .addOption(new Option('--send-now', 'steer its live turn if it has one (the default)').conflicts('queue'))
    .option('--queue', 'wait for its live turn to end, and for earlier messages')
    .addOption(
      valued('--fork-session <id>', "start from a copy of this session's conversation and branch").conflicts(
        OF_A_PLACE,
      ),
    )
    .addOption(
      new Option('--fork-self', 'for an agent: the same, from its own session').conflicts([
        'forkSession',
        ...OF_A_PLACE,
      ]),
    )
    .option('--visible', "list the new session, though an agent started it (a person's always are)")
    .optionsGroup('The result:')
    .option('--sync', 'wait for the result, and print it')
    .addOption(
      timed(
        '--wait-timeout <duration>',
        'stop waiting after this long, or none; the run goes on',
        durationOrNone,
        '30m',
      ),
    )
    .addOption(
      valued('--callback-session-id <id>', 'send the result to this session (default for an agent: its own)').conflicts(
        'callback',
      ),
    )
    .option('--no-callback', 'send the result to no session')
    .optionsGroup('Where it works:')
    .option('--repo <path>', 'the repository (default: the current one)', nonBlank)
    .option('--project <key>', "the project (default: the repository's)", nonBlank)
    .option('--branch <name>', 'the branch to work on (default: a new one, vp-session-ID)', branch)
    .option(
      '--base <ref>',
      "where a new branch starts (default: the current branch, or origin's default with --workspace)",
      nonBlank,
    )
    .option('--workspace [name]', 'work in a registered checkout, and not in a worktree of its own', nonBlank)
    .option('--allow-dirty', "work on top of that checkout's uncommitted changes")
    .option('--worktree-dir <path>', 'where worktrees go (default: <repo>-worktrees)', nonBlank)
    .optionsGroup('The agent:');
  addLaunchOptions(command)
    .addOption(new Option('--permissions <mode>', 'ask sends tool approvals to the inbox').choices(['auto', 'ask']))
    .option('--parallel', "do not wait for the profile's other runs")
    .option('--reasoning-effort <level>', 'how hard the model thinks, such as low or high', nonBlank);
  allowAgents(command, FOR_AGENTS);
}

/** As for a schedule's command, zero is no limit. */
function limit(text: string): number {
  return durationOrNone(text === '0' ? 'none' : text);
}

function branch(name: string): string {
  if (isBranchName(name)) return name;
  throw new InvalidArgumentError('Git does not accept it as a branch name.');
}
