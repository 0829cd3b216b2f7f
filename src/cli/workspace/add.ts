import type { Command } from 'commander';
import { findPaths } from '../../config/paths.ts';
import { registerWorkspace, requireRegistrable } from '../../host/workspace-registry.ts';
import { count } from '../../text/plain.ts';
import { listWorkspaces } from '../../workspaces/registered/records.ts';
import { requireAllowed } from '../allow.ts';
import { addBoardOptions, type BoardFlags } from '../board/options.ts';
import { withBoard } from '../board/with-board.ts';
import { examples } from '../examples.ts';
import { print, printJson } from '../output.ts';
import { nonBlank } from '../values.ts';

export function define(command: Command): void {
  command
    .argument('[path]', 'a checkout, whose files runs will change', nonBlank, '.')
    .option('--name <name>', "what to call it (default: its folder's name)", nonBlank)
    .option(
      '--project <project>',
      "a project's key or title (default: that of this repository, or of another clone of it)",
      nonBlank,
    );
  addBoardOptions(command).action((path: string, flags: BoardFlags & { name?: string; project?: string }) =>
    withBoard(flags, async (board, _root, store) => {
      const repository = await requireRegistrable(store, board, path);
      await requireAllowed(findPaths(), repository.root);
      const added = await registerWorkspace(store, board, repository, flags);
      const total = count(listWorkspaces(store, added).length, 'workspace');
      if (flags.json) printJson(added);
      else print(`Added ${added.path} as ${added.name}. ${added.project} has ${total} on this machine.`);
    }),
  );
  examples(command, ['vp workspace add', 'vp workspace add ~/src/app-2 --project VP']);
}
