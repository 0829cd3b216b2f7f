import type { Command } from 'commander';
import { examples } from '../examples.ts';
import { defineList } from '../trigger/inspect.ts';

export function define(command: Command): void {
  defineList(command, 'schedule');
  examples(command, ['vp schedule list --all']);
}
