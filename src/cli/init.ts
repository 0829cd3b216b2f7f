import type { Command } from 'commander';
import { runsOnHost } from '../config/repository-command.ts';
import { EXIT, UserError } from '../errors.ts';
import type { ErrandFlags } from '../host/errand.ts';
import { type Commands, initialise, type Proposal, type Review } from '../host/init.ts';
import { shellWord } from '../sandbox/entry.ts';
import type { Site } from '../worker/shift.ts';
import { ask, canAsk } from './confirm.ts';
import { startErrand } from './errand.ts';
import { addSiteOptions } from './launch-options.ts';
import { print } from './output.ts';

type InitFlags = ErrandFlags & { yes?: boolean };

export function define(command: Command): void {
  const trimmed = (text: string): string => text.trim();
  command
    .option('--setup <command>', 'the shell command that installs dependencies, or "" for none', trimmed)
    .option('--verify <command>', 'the shell command that must pass before Review, or "" for none', trimmed)
    .option('-y, --yes', 'accept the proposed commands');
  addSiteOptions(command).action(async (flags: InitFlags) => {
    const errand = startErrand(flags, print);
    printNextSteps(await initialise(errand, (proposal) => review(proposal, flags)), flags);
  });
}

async function review({ commands, toolchains, base }: Proposal, flags: InitFlags): ReturnType<Review> {
  print(
    toolchains.length > 0
      ? `Found on ${base}: ${toolchains.join(', ')}.`
      : `Found no known toolchain at the top of ${base}.`,
  );
  const names = ['setup', 'verify'] as const;
  const open = flags.yes ? [] : names.filter((name) => flags[name] === undefined);
  if (open.length === 0 || !canAsk()) {
    for (const name of names) print(`  ${name}: ${commands[name] || '(none)'}`);
    if (open.length === 0) return { commands, seen: false };
    throw new UserError(
      'Nothing was changed. Accept these with --yes, or give your own with --setup and --verify.',
      EXIT.usage,
    );
  }
  print('Press Enter to accept each command, edit it, or clear it for none.');
  const chosen: Commands = { ...commands };
  for (const name of open) chosen[name] = await edit(name, commands[name]);
  return { commands: chosen, seen: true };
}

async function edit(name: string, command: string): Promise<string> {
  if (command.includes('\n')) {
    print(`  ${name} has several lines, so edit it in the config:\n${command}`);
    if ((await ask('  Press Enter to keep it. ')) !== undefined) return command;
  } else {
    const answer = await ask(`  ${name}: `, { draft: command });
    if (answer !== undefined) return answer;
  }
  throw new UserError('Nothing was changed.', EXIT.interrupted);
}

function printNextSteps({ agent, config, setup, verify }: Site, flags: InitFlags): void {
  const said = [
    setup && (runsOnHost(config) ? 'Setup works.' : 'Setup works, and is cached for the first task.'),
    verify ? 'Verify passes.' : 'There is no verify command, so tasks will reach Review unverified.',
  ];
  // The worker needs the same flags to find the same sandbox, and takes a command for the host from no repository.
  const { repo, base, sandbox, network, worktreeDir } = flags;
  const onHost = runsOnHost(config) && { setup, verify: verify?.command };
  const options = Object.entries({
    agent: agent.name,
    repo,
    base,
    sandbox,
    network,
    'worktree-dir': worktreeDir,
    ...onHost,
  });
  const words = [
    ...options.flatMap(([name, value]) =>
      value ? `--${name} ${/^[\w./-]+$/.test(value) ? value : shellWord(value)}` : [],
    ),
    ...Object.keys(flags.env).map((name) => `-e ${name}`),
    ...(flags.overlay ? [] : ['--no-overlay']),
  ];
  const steps = [
    ...(agent.missingLogin() ? [`vp login ${agent.name}`] : []),
    `vp board add "TITLE"${repo ? ` --repo ${shellWord(repo)}` : ''}`,
    `vp board work ${words.join(' ')}`,
  ];
  print(`\n${said.filter(Boolean).join(' ')} Next:\n${steps.map((step) => `  ${step}`).join('\n')}`);
}
