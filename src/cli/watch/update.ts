import type { Command } from 'commander';
import { examples } from '../examples.ts';
import { defineUpdate } from '../trigger/save.ts';

export function define(command: Command): void {
  defineUpdate(command, 'watch');
  examples(command, ['vp watch update ci --retry-delay 5m']);
}
