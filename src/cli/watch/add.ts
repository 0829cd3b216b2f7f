import type { Command } from 'commander';
import { examples } from '../examples.ts';
import { defineAdd } from '../trigger/save.ts';

// An agent in its sandbox has no manual, so this is where it learns to write a waiter.
const CONTRACT = `
The waiter's exit code says what happened:
  0      one new event: the follow-up is the message, and then its stdout
  75     not yet: it runs again after --retry-delay
  64     with the line "vp-watch: no-event", nothing to tell: a --forever watch
         runs it again, and any other is finished
  other  it is broken, and the watch stops

A --forever waiter must report each event once, so keep a cursor in the folder
$VP_WATCH_DIR. Six events within 60 seconds pause the watch.`;

export function define(command: Command): void {
  defineAdd(command, 'watch');
  command.addHelpText('after', CONTRACT);
  examples(command, [
    'vp watch add --message "Summarise the report" --shell "cat report.txt || exit 75"',
    'vp watch add --name ci --forever --card "Fix CI on main" -- ./bin/new-ci-failure',
  ]);
}
