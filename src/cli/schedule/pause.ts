import type { Command } from 'commander';
import { examples } from '../examples.ts';
import { definePause } from '../trigger/stop.ts';

export function define(command: Command): void {
  definePause(command, 'schedule');
  examples(command, ['vp schedule pause backup']);
}
