import { type Command, Option } from 'commander';
import { SANDBOX_KINDS } from '../config/config.ts';
import { EXIT, UserError } from '../errors.ts';
import { nonBlank } from './values.ts';

export type { LaunchFlags, SandboxFlags } from '../host/launch.ts';

/** Declares the flags of every command that starts an agent. */
export function addLaunchOptions(command: Command): Command {
  return addSandboxOptions(command)
    .option('--provider <name>', 'a model endpoint named in the config', nonBlank)
    .option('--model <name>', 'the model that the agent uses', nonBlank)
    .option('--ikwid', "skip all of the agent's approvals", false)
    .addOption(envOption())
    .addOption(overlayOption());
}

export function addSandboxOptions(command: Command): Command {
  return addConfinementOptions(command.option('--profile <name>', 'the set of saved logins to use', nonBlank));
}

/** For the commands that open an agent's sandbox and start no agent. */
export function addSiteOptions(command: Command): Command {
  command
    .option('-a, --agent <name>', 'the agent whose sandbox to use (default: default_agent in the config)', nonBlank)
    .option('--repo <path>', 'the repository (default: the current one)', nonBlank)
    .option('--worktree-dir <path>', 'where worktrees go (default: <repo>-worktrees)', nonBlank)
    .option('--base <ref>', "where new branches start (default: the repository's current branch)", nonBlank)
    .option('--no-fetch', 'do not fetch the base first');
  return addConfinementOptions(command).addOption(envOption()).addOption(overlayOption());
}

function addConfinementOptions(command: Command): Command {
  return command
    .option('--network <name>', 'none, host, or a container network (default: outbound only)', nonBlank)
    .addOption(new Option('--sandbox <kind>', 'what confines the agent').choices(['auto', ...SANDBOX_KINDS]));
}

function overlayOption(): Option {
  return new Option('--no-overlay', "do not build the repository's image overlay");
}

export function envOption(): Option {
  return new Option('-e, --env <KEY[=VALUE]>', 'set a variable in the sandbox; KEY alone copies yours (repeatable)')
    .argParser(variable)
    .default({}, 'none');
}

// Commander's own message would repeat the argument, which may be a secret.
function variable(text: string, earlier: Record<string, string>): Record<string, string> {
  const [, name, given] = /^([A-Za-z_]\w*)(?:=(.*))?$/s.exec(text) ?? [];
  if (!name) {
    const shown = text.includes('=') ? `"${text.split('=')[0]}"` : 'its argument';
    throw new UserError(`--env takes KEY=VALUE or KEY, and ${shown} is not a variable's name.`, EXIT.usage);
  }
  const value = given ?? process.env[name];
  if (typeof value === 'string') return { ...earlier, [name]: value };
  throw new UserError(`--env ${name} copies a variable that is not set. Export it, or use ${name}=VALUE.`, EXIT.usage);
}
