import type { Command } from 'commander';
import { loadConfig } from '../../config/load.ts';
import { findPaths } from '../../config/paths.ts';
import { UserError } from '../../errors.ts';
import { actOnWorkspace, type WorkspaceAction } from '../../host/workspace.ts';
import { Store } from '../../store/store.ts';
import { addBoardOptions, type BoardFlags } from '../board/options.ts';
import { print, printJson, warn } from '../output.ts';
import { nonBlank } from '../values.ts';

type Flags = BoardFlags & Omit<WorkspaceAction, 'kind'>;

/** What the six actions share: the target, the board, and how the result is told. */
export function defineAction(command: Command, kind: WorkspaceAction['kind']): void {
  const help =
    "a registered checkout's name or path, or a kept worktree's card or path (default: the one that you are in)";
  addBoardOptions(command.argument('[workspace]', help, nonBlank)).action(
    async (target: string | undefined, flags: Flags) => {
      const paths = findPaths();
      const { config, notices } = loadConfig(paths);
      notices.forEach(warn);
      const board = { ...config.board, url: flags.boardUrl ?? config.board.url };
      const store = new Store(paths.state);
      const result = await actOnWorkspace({ paths, config: { ...config, board }, store }, target, {
        ...flags,
        kind,
      }).finally(() => store.close());
      if (flags.json) printJson(result);
      else if (result.ok) print(result.text);
      if (!result.ok) throw new UserError(result.text);
    },
  );
}
