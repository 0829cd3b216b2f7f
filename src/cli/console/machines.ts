import type { Command } from 'commander';
import { HOW_TO_JOIN } from '../../board/embedded/runners/machines.ts';
import type { Checkout, Machine } from '../../board/runners/records.ts';
import { addBoardOptions } from '../board/options.ts';
import { examples } from '../examples.ts';
import { print, printJson, printTable } from '../output.ts';
import { type ConsoleFlags, projectOption, withConsole } from './with-console.ts';

const HEADER = ['MACHINE', 'STATUS', 'WORKSPACE', 'STATE', 'BRANCH', 'AGENTS'];

export function define(command: Command): void {
  addBoardOptions(command.addOption(projectOption())).action((flags: ConsoleFlags) =>
    withConsole(flags, async (desk, project) => {
      const { id, key } = await project();
      const machines = await desk.machines(id);
      if (flags.json) printJson(machines);
      else if (machines.length > 0) printTable(HEADER, machines.flatMap(rows));
      else print(`${key} has no machines. ${HOW_TO_JOIN}`);
    }),
  );
  examples(command, ['vp console machines --project VP']);
}

function rows({ name, status, workspaces, agents }: Machine): string[][] {
  const checkouts = workspaces.map((checkout) => [checkout.name, stateOf(checkout), checkout.branch ?? '']);
  return (checkouts.length > 0 ? checkouts : [['', '', '']]).map((cells) => [
    name,
    status,
    ...cells,
    agents.join(', '),
  ]);
}

function stateOf({ busy, problem, changed }: Checkout): string {
  return busy ? 'in use' : problem ? 'unreadable' : changed ? `${changed} changed` : 'clean';
}
