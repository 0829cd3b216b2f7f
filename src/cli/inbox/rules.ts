import type { Command } from 'commander';
import { remoteInbox } from '../../board/remote/requests.ts';
import { listRules } from '../../runs/requests/rules.ts';
import { addBoardOptions, type BoardFlags } from '../board/options.ts';
import { withBoard } from '../board/with-board.ts';
import { examples } from '../examples.ts';
import { print, printJson, printTable } from '../output.ts';
import { projectKey, projectOption } from './project.ts';

export function define(command: Command): void {
  command.addOption(projectOption());
  examples(command, ['vp inbox rules --project VP']);
  addBoardOptions(command).action((flags: BoardFlags & { project?: string }) =>
    withBoard(flags, async (board, _root, store) => {
      const key = await projectKey(board, flags.project);
      const served = (await (await remoteInbox(board))?.rules()) ?? [];
      const rules = [
        ...listRules(store).map((rule) => ({ ...rule, keptOn: 'this machine' })),
        ...served.map((rule) => ({ ...rule, board: board.id, keptOn: 'the board' })),
      ].filter(({ project }) => project === (key ?? project));
      if (flags.json) return printJson(rules);
      if (rules.length === 0) return print('Nothing is always allowed. A rule is made by: vp inbox allow ID --always');
      printTable(
        ['ID', 'PROJECT', 'KEPT ON', 'TOOL', 'MATCH', 'ALLOWS'],
        rules.map(({ id, project, keptOn, tool, wildcard, pattern }) => [
          id,
          project,
          keptOn,
          tool,
          wildcard ? 'wildcard' : 'exact',
          pattern,
        ]),
      );
    }),
  );
}
