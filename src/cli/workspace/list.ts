import type { Command } from 'commander';
import { findPaths } from '../../config/paths.ts';
import { Store } from '../../store/store.ts';
import { inspectWorkspace, type WorkspaceState } from '../../workspaces/registered/inspect.ts';
import { listWorkspaces, type Workspace } from '../../workspaces/registered/records.ts';
import { examples } from '../examples.ts';
import { jsonOption, print, printJson, printTable, warn } from '../output.ts';
import { nonBlank } from '../values.ts';

export function define(command: Command): void {
  command
    .option('--project <key>', "only this project's", nonBlank)
    .addOption(jsonOption())
    .action(async (flags: { project?: string; json?: boolean }) => {
      const store = new Store(findPaths().state);
      const chosen = listWorkspaces(store).filter(
        ({ project }) => project === (flags.project?.toUpperCase() ?? project),
      );
      const all = await Promise.all(chosen.map(async (one) => ({ ...one, ...(await inspectWorkspace(store, one)) })));
      store.close();
      if (flags.json) return printJson(all);
      if (all.length === 0) return print('There are no workspaces. Register a checkout with: vp workspace add PATH');
      printTable(['NAME', 'PROJECT', 'STATE', 'BRANCH', 'PATH'], all.map(row));
      for (const { problem } of all) if (problem) warn(problem);
    });
  examples(command, ['vp workspace list', 'vp workspace list --project VP --json']);
}

function row({ name, project, state, changed, branch, path }: Workspace & WorkspaceState): string[] {
  return [name, project, changed ? `${state} (${changed})` : state, branch ?? '-', path];
}
