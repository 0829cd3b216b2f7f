import type { Command } from 'commander';
import { examples } from '../examples.ts';
import { defineList } from '../trigger/inspect.ts';

export function define(command: Command): void {
  defineList(command, 'watch');
  examples(command, ['vp watch list --all']);
}
