import type { Command } from 'commander';
import { examples } from '../examples.ts';
import { defineShow } from '../trigger/inspect.ts';

export function define(command: Command): void {
  defineShow(command, 'schedule');
  examples(command, ['vp schedule show backup']);
}
