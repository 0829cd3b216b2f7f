import type { Command } from 'commander';
import { examples } from '../examples.ts';
import { defineResume } from '../trigger/save.ts';

export function define(command: Command): void {
  defineResume(command, 'watch');
  examples(command, ['vp watch resume ci']);
}
