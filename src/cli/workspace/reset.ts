import type { Command } from 'commander';
import { examples } from '../examples.ts';
import { defineAction } from './action.ts';

export function define(command: Command): void {
  defineAction(command, 'reset');
  examples(command, ['vp workspace reset app']);
}
