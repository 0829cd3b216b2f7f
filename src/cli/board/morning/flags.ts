import { type Command, Option } from 'commander';
import type { AcceptFlags } from '../../../host/accept.ts';
import { addSandboxOptions, envOption } from '../../launch-options.ts';
import { nonBlank } from '../../values.ts';
import { addBoardOptions, type BoardFlags } from '../options.ts';

export type MorningFlags = BoardFlags & AcceptFlags;

export function addPlaceOptions(command: Command): Command {
  return command
    .option('--repo <path>', 'the repository that has the branch (default: where the task was worked)', nonBlank)
    .option('--base <branch>', "the task's base (default: the one that it was worked from)", nonBlank);
}

export function addAcceptOptions(command: Command): Command {
  addBoardOptions(addPlaceOptions(command))
    .option('--no-fetch', 'do not fetch the base first')
    .optionsGroup('How to verify (default: as the task was worked, else as configured):')
    .option('--verify <command>', 'a shell command that must pass before the work lands', nonBlank)
    .option('--setup <command>', 'a shell command that installs dependencies first', nonBlank)
    .addOption(new Option('--verify-on <place>', 'where they run').choices(['sandbox', 'host']))
    .option('-a, --agent <name>', 'the agent whose image, mounts and variables they get', nonBlank)
    .addOption(envOption());
  return addSandboxOptions(command);
}
