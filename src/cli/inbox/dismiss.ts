import type { Command } from 'commander';
import { type InboxRequest, MOST_LISTED } from '../../board/requests.ts';
import { EXIT, UserError } from '../../errors.ts';
import { decideInInbox, listInbox } from '../../runs/requests/inbox.ts';
import { count } from '../../text/plain.ts';
import { addBoardOptions, type BoardFlags } from '../board/options.ts';
import { withBoard } from '../board/with-board.ts';
import { examples } from '../examples.ts';
import { print, printJson, warn } from '../output.ts';
import { tellBoard } from './decision.ts';

export function define(command: Command): void {
  command
    .argument('[ids...]', 'their ids, or the first four characters of each')
    .option('--all', 'dismiss every notice');
  examples(command, ['vp inbox dismiss 3fa9', 'vp inbox dismiss --all']);
  addBoardOptions(command).action((references: string[], flags: BoardFlags & { all?: boolean }) => {
    if (references.length > 0 === Boolean(flags.all))
      throw new UserError('Give either the ids of notices, or --all.', EXIT.usage);
    return withBoard(flags, async (board, _root, store) => {
      const dismissed: InboxRequest[] = [];
      async function notices(): Promise<string[]> {
        await tellBoard(store, board);
        const { items } = await listInbox(store, board, { limit: MOST_LISTED }, ({ message }) => warn(message));
        return items.filter(({ kind }) => kind === 'notice').map(({ id }) => id);
      }
      const done = new Set<string>();
      for (let ids = flags.all ? await notices() : [...new Set(references)]; ids.length > 0; ) {
        for (const id of ids) {
          dismissed.push((await decideInInbox(store, board, id, { status: 'dismissed' })).item);
          done.add(id);
        }
        ids = flags.all ? (await notices()).filter((id) => !done.has(id)) : [];
      }
      await tellBoard(store, board);
      if (flags.json) printJson(dismissed);
      else print(`Dismissed ${count(dismissed.length, flags.all ? 'notice' : 'request')}.`);
    });
  });
}
