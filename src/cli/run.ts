import type { Command } from 'commander';
import { createAgent } from '../agents/create.ts';
import { loadConfig } from '../config/load.ts';
import { expandPath, findPaths } from '../config/paths.ts';
import { requireProfile } from '../config/profiles.ts';
import { findRepository } from '../git/checkout.ts';
import { runInteractively } from '../host/interactive.ts';
import { findPlace } from '../host/interactive-place.ts';
import { applyFlags } from '../host/launch.ts';
import { requireAllowed } from './allow.ts';
import { addLaunchOptions, type LaunchFlags } from './launch-options.ts';
import { warn } from './output.ts';
import { splitName } from './split-name.ts';
import { nonBlank } from './values.ts';

type RunFlags = LaunchFlags & { workspace?: string; parallel?: boolean };

export function define(command: Command): void {
  addLaunchOptions(command)
    .usage('[options] [agent] [-- args...]')
    .argument('[agent]', 'the agent to start (default: default_agent in the config)')
    .argument('[args...]', "arguments for the agent's own program, after --")
    .option('-w, --workspace <directory>', 'the directory to work in (default: the current one)', nonBlank)
    .option('--parallel', 'run alongside workers on the same profile')
    .action((_agent, _args, flags: RunFlags) => run(command.args, flags));
}

async function run(words: string[], flags: RunFlags): Promise<void> {
  const paths = findPaths();
  const directory = expandPath(flags.workspace ?? '.');
  const repository = await findRepository(directory);
  const loaded = loadConfig(paths, repository?.root);
  for (const notice of loaded.notices) warn(notice);
  const config = applyFlags(loaded.config, flags);
  requireProfile(paths, config.profile);

  const { name = config.defaultAgent, rest: args } = splitName(words);
  const agent = createAgent({ ...flags, name, config, paths, profile: config.profile });
  const place = findPlace(paths, directory, repository);
  await requireAllowed(paths, place.workspace);
  const visit = { ...place, overlay: flags.overlay, parallel: flags.parallel, args };
  process.exitCode = (await runInteractively({ agent, config, paths, onNotice: warn }, visit)).code;
}
