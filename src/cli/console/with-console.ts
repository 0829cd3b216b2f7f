import { Option } from 'commander';
import type { Project } from '../../board/records.ts';
import type { Console } from '../../board/runners/console.ts';
import { findPaths } from '../../config/paths.ts';
import { findProject } from '../../host/board.ts';
import { openConsole } from '../../host/console.ts';
import { workspaceAt } from '../../workspaces/registered/records.ts';
import { type BoardFlags, PROJECT_HELP } from '../board/options.ts';
import { withBoard } from '../board/with-board.ts';

export interface ConsoleFlags extends BoardFlags {
  project?: string;
}

export const RUN_HELP = "the start of the run's id, as `vp console runs` shows it";

export function projectOption(): Option {
  return new Option('--project <key>', PROJECT_HELP);
}

export function withConsole(
  flags: ConsoleFlags,
  work: (desk: Console, project: () => Promise<Project>) => Promise<void>,
): Promise<void> {
  return withBoard(flags, async (board, root, store) => {
    const workspace = root === undefined ? undefined : workspaceAt(store, root);
    const reference = flags.project ?? (workspace?.board === board.id ? workspace.project : undefined);
    await work(await openConsole(board, findPaths(), store), () => findProject(board, reference, root));
  });
}
