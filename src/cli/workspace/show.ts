import type { Command } from 'commander';
import { examples } from '../examples.ts';
import { defineAction } from './action.ts';

export function define(command: Command): void {
  defineAction(command, 'show');
  examples(command, ['vp workspace show app', 'vp workspace show VP-12']);
}
