import type { Command } from 'commander';
import type { Board } from '../../board/board.ts';
import type { Project, Worker } from '../../board/records.ts';
import { UserError } from '../../errors.ts';
import { findProject } from '../../host/board.ts';
import { workerOf } from '../../worker/slot-name.ts';
import { print, printJson } from '../output.ts';
import { nonBlank } from '../values.ts';
import { addBoardOptions, type BoardFlags, PROJECT_HELP } from './options.ts';
import { withBoard } from './with-board.ts';

type Found = Worker & { project: Project };

export function define(command: Command): void {
  command
    .argument('[worker]', "a worker's name or id (default: the project's only worker online)", nonBlank)
    .option('-p, --project <project>', PROJECT_HELP, nonBlank);
  addBoardOptions(command).action((reference: string | undefined, flags: BoardFlags & { project?: string }) =>
    withBoard(flags, async (board, root) => {
      const anywhere = reference !== undefined && flags.project === undefined;
      const projects = anywhere ? await board.projects() : [await findProject(board, flags.project, root)];
      const { id } = pick(await workersOf(board, projects), reference);
      const worker = await board.stopWorker(id);
      if (flags.json) printJson(worker);
      else if (worker.status === 'offline')
        print(`${worker.name} was offline. It is signed off, and its claims are released.`);
      else print(`Asked ${worker.name} to stop${worker.taskKey ? ` and give ${worker.taskKey} back` : ''}.`);
    }),
  );
}

async function workersOf(board: Board, projects: Project[]): Promise<Found[]> {
  const lists = projects.map(async (project) =>
    (await board.workers(project.id)).workers.map((worker) => ({ ...worker, project })),
  );
  return (await Promise.all(lists)).flat();
}

function pick(workers: Found[], reference: string | undefined): Worker {
  const named = workers.filter(({ id, name }) => id === reference || name === reference);
  const online = (reference ? named : workers).filter(({ status }) => status !== 'offline');
  // Stopping a worker stops its slots.
  const isSlot = ({ name }: Found): boolean =>
    name !== workerOf(name) && online.some((one) => one.name === workerOf(name));
  const matches = online.length > 0 ? online.filter((worker) => !isSlot(worker)) : named;
  if (matches[0] && matches.length === 1) return matches[0];
  const several = reference ? `Several workers are named ${reference}.` : 'Several workers are online.';
  const none = reference ? `There is no worker "${reference}".` : 'No worker is online.';
  const choices = (matches.length > 0 ? matches : workers).map(
    ({ name, project, status, id }) => `\n  ${name} (${project.key}, ${status})  ${id}`,
  );
  const fix = choices.length > 0 ? ` Give the name or id of one of these:${choices.join('')}` : '';
  throw new UserError((matches.length > 0 ? several : none) + fix);
}
