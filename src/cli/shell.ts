import type { Command } from 'commander';
import { EXIT, UserError } from '../errors.ts';
import { type ErrandFlags, requireCheckout } from '../host/errand.ts';
import { shellOnBase, shellOnCard } from '../host/shell.ts';
import { type CardPlace, findCardPlace } from '../host/shell-card.ts';
import { requireAllowed } from './allow.ts';
import { type BoardFlags, boardUrlOption } from './board/options.ts';
import { withBoard } from './board/with-board.ts';
import { startErrand } from './errand.ts';
import { addSiteOptions } from './launch-options.ts';
import { warn } from './output.ts';
import { splitName } from './split-name.ts';
import { nonBlank } from './values.ts';

type ShellFlags = ErrandFlags & BoardFlags;

export function define(command: Command): void {
  command
    .usage('[options] [key] [-- command...]')
    .argument('[key]', "a task's key, such as VP-12 (default: a throw-away checkout of the base)")
    .argument('[command...]', 'a program and its arguments to run in place of a shell, after --')
    .option('--setup <command>', 'a shell command that installs dependencies first', nonBlank);
  addSiteOptions(command)
    .addOption(boardUrlOption())
    .action((_key, _words, flags: ShellFlags) => shell(command.args, flags));
}

async function shell(words: string[], flags: ShellFlags): Promise<void> {
  const { name: key, rest: command } = splitName(words);
  if (command.length > 0 && !process.argv.includes('--')) {
    throw new UserError('Put -- before the command, as in: vp shell -- npm test', EXIT.usage);
  }
  let place: CardPlace | undefined;
  if (key !== undefined) {
    await withBoard(flags, async (board) => {
      place = await findCardPlace(board, key, flags.repo);
    });
  }
  const { root } = place?.repository ?? (await requireCheckout(flags.repo));
  // No verify command runs here, so none needs vouching for.
  const errand = startErrand({ ...flags, verify: '' }, warn);
  await requireAllowed(errand.paths, root);
  function onOpen(where: string): void {
    errand.release();
    if (command.length === 0) warn(where);
  }
  const visit = { ...errand, command, onOpen };
  process.exitCode = (await (place ? shellOnCard(visit, place) : shellOnBase(visit, root))).code;
}
