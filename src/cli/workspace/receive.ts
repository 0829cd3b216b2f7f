import type { Command } from 'commander';
import { examples } from '../examples.ts';
import { nonBlank } from '../values.ts';
import { defineAction } from './action.ts';

export function define(command: Command): void {
  command.option('--handoff <id-or-branch>', 'which one (default: the only one that waits)', nonBlank);
  defineAction(command, 'receive');
  examples(command, ['vp workspace receive app', 'vp workspace receive app --handoff fix-login']);
}
