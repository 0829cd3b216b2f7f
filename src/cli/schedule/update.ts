import type { Command } from 'commander';
import { examples } from '../examples.ts';
import { defineUpdate } from '../trigger/save.ts';

export function define(command: Command): void {
  defineUpdate(command, 'schedule');
  examples(command, ['vp schedule update backup --cron "30 2 * * *"']);
}
