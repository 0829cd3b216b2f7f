import type { Command } from 'commander';
import { examples } from '../examples.ts';
import { defineAction } from './action.ts';

export function define(command: Command): void {
  defineAction(command, 'handoff');
  examples(command, ['vp workspace handoff app']);
}
