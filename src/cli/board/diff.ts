import type { Command } from 'commander';
import { changesOf, type Desk } from '../../host/handed-over.ts';
import { nonBlank } from '../values.ts';
import { addPlaceOptions } from './morning/flags.ts';
import { page, shownDiff } from './morning/page.ts';
import { type BoardFlags, boardUrlOption, KEY_HELP } from './options.ts';
import { withBoard } from './with-board.ts';

export function define(command: Command): void {
  command.argument('<key>', KEY_HELP, nonBlank).option('--stat', 'list the changed files only');
  addPlaceOptions(command)
    .addOption(boardUrlOption())
    .action((key: string, flags: BoardFlags & Desk['flags'] & { stat?: boolean }) =>
      withBoard(flags, async (board, root, store) => {
        await page(shownDiff(await changesOf({ board, root, store, flags }, await board.card(key)), flags.stat));
      }),
    );
}
