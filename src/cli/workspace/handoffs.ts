import type { Command } from 'commander';
import type { Handoff } from '../../board/handoffs.ts';
import { findProject } from '../../host/board.ts';
import { openHandoffs } from '../../host/workspace-handoffs.ts';
import { ringServers } from '../../store/owners.ts';
import { localTime } from '../../text/time.ts';
import { workspaceAt } from '../../workspaces/registered/records.ts';
import { addBoardOptions, type BoardFlags, PROJECT_HELP } from '../board/options.ts';
import { withBoard } from '../board/with-board.ts';
import { examples } from '../examples.ts';
import { print, printJson, printTable } from '../output.ts';
import { nonBlank } from '../values.ts';

export function define(command: Command): void {
  command
    .option('--project <project>', PROJECT_HELP, nonBlank)
    .option('--remove <id>', 'delete this one from the board; its sender keeps a copy under refs/vp/reset/', nonBlank);
  addBoardOptions(command).action((flags: BoardFlags & { project?: string; remove?: string }) =>
    withBoard(flags, async (board, root, store) => {
      const project = await findProject(board, flags.project ?? workspaceAt(store, root ?? '')?.project, root);
      const handoffs = await openHandoffs(board, store, project.id);
      if (flags.remove) {
        await handoffs.remove(flags.remove);
        await ringServers(store);
        if (!flags.json) return print(`Removed hand-off ${flags.remove}.`);
      }
      const all = await handoffs.list();
      if (flags.json) printJson(all);
      else if (all.length > 0) printTable(['ID', 'SENT', 'FROM', 'FILES', 'STATE', 'BRANCH'], all.map(row));
      else print(`${project.key} has no hand-offs. Send one with: vp workspace handoff`);
    }),
  );
  examples(command, ['vp workspace handoffs', 'vp workspace handoffs --remove 3f9c2a71b0de']);
}

function row({ id, createdAt, machine, files, receivedBy, branch }: Handoff): string[] {
  return [
    id,
    localTime(createdAt),
    machine,
    String(files),
    receivedBy ? `received on ${receivedBy}` : 'waiting',
    branch,
  ];
}
