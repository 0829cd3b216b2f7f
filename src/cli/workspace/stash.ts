import type { Command } from 'commander';
import { examples } from '../examples.ts';
import { nonBlank } from '../values.ts';
import { defineAction } from './action.ts';

export function define(command: Command): void {
  command.option('-m, --message <label>', 'a label for the entry (default: the time)', nonBlank);
  defineAction(command, 'stash');
  examples(command, ['vp workspace stash app -m "Half of the parser"']);
}
