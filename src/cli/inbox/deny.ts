import type { Command } from 'commander';
import { oneLine } from '../../text/plain.ts';
import { addBoardOptions, type BoardFlags } from '../board/options.ts';
import { examples } from '../examples.ts';
import { nonBlank } from '../values.ts';
import { ID_HELP, takeDecision } from './decision.ts';

export function define(command: Command): void {
  command.argument('<id>', ID_HELP, nonBlank).argument('[reason]', 'what to tell the agent, in quotes');
  examples(command, ['vp inbox deny 3fa9 "Use the test database instead"']);
  addBoardOptions(command).action((reference: string, answer: string | undefined, flags: BoardFlags) =>
    takeDecision(
      reference,
      { status: 'denied', answer },
      flags,
      ({ item }) => `Denied: ${item.tool}: ${oneLine(item.text)}`,
    ),
  );
}
