import type { Command } from 'commander';
import { readDiff } from '../../git/diff.ts';
import { findProject } from '../../host/board.ts';
import { print, printJson } from '../output.ts';
import { addAcceptOptions, type MorningFlags } from './morning/flags.ts';
import { isTerminal, shownDiff, write } from './morning/page.ts';
import { type Sheet, sheetOf, sheetText } from './morning/sheet.ts';
import { walk } from './morning/walk.ts';
import { PROJECT_HELP } from './options.ts';
import { withBoard } from './with-board.ts';

export function define(command: Command): void {
  command.argument('[project]', PROJECT_HELP);
  addAcceptOptions(command).action((reference: string | undefined, flags: MorningFlags) =>
    withBoard(flags, async (board, root, store) => {
      const desk = { board, root, store, flags };
      const project = await findProject(board, reference, root);
      const columns = ['pr_ready', 'review'] as const;
      const cards = (await Promise.all(columns.map((column) => board.cards(project.id, { column })))).flat();
      if (flags.json) {
        const entries = [];
        for (const card of cards) entries.push(await entryOf(await sheetOf(desk, card)));
        return printJson(entries);
      }
      if (cards.length === 0) return print(`No task of ${project.key} is in Review or PR Ready.`);
      if (isTerminal && process.stdin.isTTY && process.stderr.isTTY) return walk(desk, cards);
      for (const [index, card] of cards.entries()) {
        const sheet = await sheetOf(desk, card);
        process.stdout.write(`${index > 0 ? '\n' : ''}${sheetText(sheet, `${index + 1} of ${cards.length}`)}`);
        if (sheet.changes) await write(shownDiff(sheet.changes));
      }
    }),
  );
}

async function entryOf({ changes, ...sheet }: Sheet): Promise<object> {
  if (!changes) return sheet;
  const { repository, branch, base, range, commits, behind, conflicts, receipt } = changes;
  const place = { repository: repository.root, branch, base: base.name, ...range };
  const diff = await readDiff({ gitDir: repository.gitDir, base: range.from, head: range.to });
  return { ...sheet, ...place, commits, behind, conflicts, notLanded: receipt?.held, diff };
}
