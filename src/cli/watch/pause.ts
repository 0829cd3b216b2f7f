import type { Command } from 'commander';
import { examples } from '../examples.ts';
import { definePause } from '../trigger/stop.ts';

export function define(command: Command): void {
  definePause(command, 'watch');
  examples(command, ['vp watch pause ci']);
}
