import type { Command } from 'commander';
import { examples } from '../examples.ts';
import { defineAdd } from '../trigger/save.ts';

export function define(command: Command): void {
  defineAdd(command, 'schedule');
  examples(command, [
    'vp schedule add --cron "0 6 * * mon" --card "Update the dependencies"',
    'vp schedule add --at +2h --message "See whether the release went out"',
    'vp schedule add --cron @daily --timeout 30m -- ./backup.sh',
    'vp schedule add --cron @hourly --shell "npm run smoke" --on-failure agent -m "Find the cause"',
  ]);
}
