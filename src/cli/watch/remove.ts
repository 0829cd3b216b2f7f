import type { Command } from 'commander';
import { examples } from '../examples.ts';
import { defineRemove } from '../trigger/stop.ts';

export function define(command: Command): void {
  defineRemove(command, 'watch');
  examples(command, ['vp watch remove ci']);
}
