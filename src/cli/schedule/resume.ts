import type { Command } from 'commander';
import { examples } from '../examples.ts';
import { defineResume } from '../trigger/save.ts';

export function define(command: Command): void {
  defineResume(command, 'schedule');
  examples(command, ['vp schedule resume backup']);
}
