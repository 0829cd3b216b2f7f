import type { Command } from 'commander';
import { listProjects } from '../../../board/embedded/projects.ts';
import { jsonOption, print, printJson, printTable } from '../../output.ts';
import { withEmbedded } from '../with-embedded.ts';

export function define(command: Command): void {
  command.addOption(jsonOption()).action((flags: { json?: boolean }) =>
    withEmbedded((store) => {
      const projects = listProjects(store);
      const rows = projects.map(({ key, title, repositoryLocalPath }) => [key, title, repositoryLocalPath ?? '']);
      if (flags.json) printJson(projects);
      else if (rows.length > 0) printTable(['KEY', 'TITLE', 'REPOSITORY'], rows);
      else print('The embedded board has no project yet. Start one with: vp board project create KEY');
    }),
  );
}
