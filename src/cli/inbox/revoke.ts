import type { Command } from 'commander';
import { remoteInbox } from '../../board/remote/requests.ts';
import { listRules, removeRule } from '../../runs/requests/rules.ts';
import { ringServers } from '../../store/owners.ts';
import { oneLine } from '../../text/plain.ts';
import { addBoardOptions, type BoardFlags } from '../board/options.ts';
import { withBoard } from '../board/with-board.ts';
import { examples } from '../examples.ts';
import { print, printJson } from '../output.ts';
import { nonBlank } from '../values.ts';

export function define(command: Command): void {
  command.argument('<id>', "the rule's id, or its start", nonBlank);
  examples(command, ['vp inbox revoke 81c2']);
  addBoardOptions(command).action((reference: string, flags: BoardFlags) =>
    withBoard(flags, async (board, _root, store) => {
      const own = listRules(store).filter(({ id }) => id.startsWith(reference.toLowerCase()));
      const served = own.length === 0 && (await remoteInbox(board));
      const rule = served ? await served.removeRule(reference) : removeRule(store, own, reference);
      await ringServers(store);
      if (flags.json) return printJson(rule);
      print(`Agents in ${rule.project} must ask again for ${rule.tool}: ${oneLine(rule.pattern)}`);
    }),
  );
}
