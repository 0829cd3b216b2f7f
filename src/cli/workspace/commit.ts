import type { Command } from 'commander';
import { examples } from '../examples.ts';
import { nonBlank } from '../values.ts';
import { defineAction } from './action.ts';

export function define(command: Command): void {
  command.requiredOption('-m, --message <text>', 'the commit message', nonBlank);
  defineAction(command, 'commit');
  examples(command, ['vp workspace commit app -m "Add the parser"']);
}
