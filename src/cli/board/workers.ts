import type { Command } from 'commander';
import type { Worker } from '../../board/records.ts';
import { findProject } from '../../host/board.ts';
import { oneLine } from '../../text/plain.ts';
import { print, printJson, printTable } from '../output.ts';
import { addBoardOptions, type BoardFlags, PROJECT_HELP } from './options.ts';
import { withBoard } from './with-board.ts';
import { pauseNotice, timeSince } from './wording.ts';

export function define(command: Command): void {
  command.argument('[project]', PROJECT_HELP);
  addBoardOptions(command).action((reference: string | undefined, flags: BoardFlags) =>
    withBoard(flags, async (board, root) => {
      const project = await findProject(board, reference, root);
      const { workers, automation } = await board.workers(project.id);
      if (flags.json) return printJson({ workers, automation });
      if (workers.length > 0) printTable(['NAME', 'AGENT', 'STATUS', 'SEEN', 'DOING'], workers.map(row));
      else print(`${project.key} has no workers. Start one with: vp board work ${project.key}`);
      if (automation.paused) print(`\n${pauseNotice(project, automation)}`);
    }),
  );
}

function row(worker: Worker): string[] {
  const status = worker.stopRequestedAt && worker.status !== 'offline' ? 'stopping' : worker.status;
  const agent = worker.mode === 'review' ? `${worker.agent} (reviewer)` : worker.agent;
  return [worker.name, agent, status, `${timeSince(worker.lastSeenAt)} ago`, doing(worker)];
}

function doing({ status, statusReason, taskKey, taskTitle, step, taskStartedAt }: Worker): string {
  if (status !== 'working') return statusReason ?? '';
  const progress = [
    step?.replaceAll('_', ' '),
    taskStartedAt && timeSince(taskStartedAt),
    statusReason && oneLine(statusReason, 60),
  ].filter(Boolean);
  return `${taskKey} (${progress.join(', ')}): ${taskTitle}`;
}
