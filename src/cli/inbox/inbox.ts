import type { Command } from 'commander';
import { examples } from '../examples.ts';
import * as allow from './allow.ts';
import * as answer from './answer.ts';
import * as deny from './deny.ts';
import * as dismiss from './dismiss.ts';
import * as list from './list.ts';
import * as revoke from './revoke.ts';
import * as rules from './rules.ts';

export function define(command: Command): void {
  list.define(command.command('list', { isDefault: true }).description('Show what waits for you (the default)'));
  answer.define(command.command('answer').description('Answer a question'));
  allow.define(command.command('allow').description('Allow a tool call: once, for its run, or always'));
  deny.define(command.command('deny').description('Refuse a tool call'));
  dismiss.define(command.command('dismiss').description("Take notices, or parked tasks' questions, out of the inbox"));
  rules.define(command.command('rules').description('List what is always allowed'));
  revoke.define(command.command('revoke').description('Remove a rule, so that agents must ask again'));
  examples(command, ['vp inbox', 'vp inbox answer VP-12 "Use PostgreSQL"', 'vp inbox allow 3fa9 --run']);
}
