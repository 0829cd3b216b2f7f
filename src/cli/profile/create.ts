import type { Command } from 'commander';
import { findPaths } from '../../config/paths.ts';
import { createProfile } from '../../config/profiles.ts';
import { print } from '../output.ts';

export function define(command: Command): void {
  command.argument('<name>', 'lower-case letters, digits, "_" and "-"').action((name: string) => {
    createProfile(findPaths(), name);
    print(`Created the profile ${name}. To save a login in it, run: vp login claude --profile ${name}`);
  });
}
