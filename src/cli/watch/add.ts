import type { Command } from 'commander';
import { examples } from '../examples.ts';
import { defineAdd } from '../trigger/save.ts';

export function define(command: Command): void {
  defineAdd(command, 'watch');
  examples(command, [
    'vp watch add --message "Summarise the report" --shell "cat report.txt || exit 75"',
    'vp watch add --name ci --forever --card "Fix CI on main" -- ./bin/new-ci-failure',
  ]);
}
