import { Argument, type Command } from 'commander';
import { isPending, newOrderId, WORKSPACE_ACTIONS, type WorkspaceAction } from '../../board/runners/records.ts';
import { EXIT, UserError } from '../../errors.ts';
import { addBoardOptions } from '../board/options.ts';
import { confirm } from '../confirm.ts';
import { examples } from '../examples.ts';
import { print, printJson, warn } from '../output.ts';
import { nonBlank } from '../values.ts';
import { patiently, until } from './follow.ts';
import { ORDER_PATIENCE_MS } from './prompt.ts';
import { type ConsoleFlags, projectOption, withConsole } from './with-console.ts';

type Flags = ConsoleFlags & { message?: string; handoff?: string; yes?: boolean };

export function define(command: Command): void {
  command
    .addArgument(new Argument('<action>', 'what `vp workspace` is to do there').choices(WORKSPACE_ACTIONS))
    .argument('<machine>', "the machine's name")
    .argument('<workspace>', "the workspace's name")
    .addOption(projectOption())
    .option('-m, --message <text>', "a commit's message, or a stash's label", nonBlank)
    .option('--handoff <id>', 'which hand-off to receive', nonBlank)
    .option('-y, --yes', 'reset without asking');
  addBoardOptions(command).action(act);
  examples(command, ['vp console workspace show spare shop', 'vp console workspace handoff spare shop']);
}

async function act(action: WorkspaceAction['action'], machine: string, workspace: string, flags: Flags): Promise<void> {
  const question = `Reset ${workspace} on ${machine}? What it drops is saved under a git ref there.`;
  if (action === 'reset' && !flags.yes && !(await confirm(question))) {
    throw new UserError(`${workspace} was not reset. To reset it without being asked, add --yes.`);
  }
  const order = { id: newOrderId(), action, machine, workspace, message: flags.message, handoff: flags.handoff };
  await withConsole(flags, async (desk, project) => {
    const { id } = await project();
    const ordered = await patiently(() => desk.act(id, order), ORDER_PATIENCE_MS);
    const result = await until(desk, ordered, () =>
      desk.action(order.id).then((now) => (isPending(now) ? undefined : now)),
    );
    if (flags.json) printJson(result);
    else (result.status === 'done' ? print : warn)(result.text?.trimEnd() ?? '');
    if (result.status !== 'done') process.exitCode = EXIT.error;
  });
}
