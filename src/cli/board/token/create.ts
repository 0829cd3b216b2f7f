import type { Command } from 'commander';
import { embeddedBoard } from '../../../board/embedded/embedded-board.ts';
import { listProjects } from '../../../board/embedded/projects.ts';
import { createToken } from '../../../board/embedded/tokens.ts';
import { UserError } from '../../../errors.ts';
import { findCheckout } from '../../../git/checkout.ts';
import { findProject } from '../../../host/board.ts';
import { jsonOption, print, printJson, warn } from '../../output.ts';
import { nonBlank, repeated } from '../../values.ts';
import { withEmbedded } from '../with-embedded.ts';

export function define(command: Command): void {
  command
    .argument('<name>', 'who or what it is for, as histories will show it', nonBlank)
    .option('--project <key>', "a project that it covers (repeatable; default: this repository's)", repeated)
    .option('--person', "make it a person's, who may also start runs and act on workspaces")
    .addOption(jsonOption())
    .action((name: string, flags: { project?: string[]; person?: boolean; json?: boolean }) =>
      withEmbedded(async (store) => {
        if (listProjects(store).length === 0) {
          throw new UserError('The embedded board has no project yet. Start one with: vp board project create KEY');
        }
        const root = flags.project ? undefined : await findCheckout(process.cwd());
        const board = embeddedBoard(store);
        const projects = await Promise.all((flags.project ?? [undefined]).map((key) => findProject(board, key, root)));
        const created = createToken(
          store,
          name,
          projects.map(({ id }) => id),
          flags.person,
        );
        if (flags.json) return printJson(created);
        warn(
          `This token covers ${created.item.projects.map(({ key }) => key).join(', ')}, and is shown only now. ${flags.person ? 'Use it' : 'Give it to a worker'} as VP_BOARD_TOKEN.`,
        );
        print(created.token);
      }),
    );
}
