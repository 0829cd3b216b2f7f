import type { Command } from 'commander';
import { type InboxRequest, MOST_LISTED } from '../../board/requests.ts';
import { listInbox } from '../../runs/requests/inbox.ts';
import { formatDuration } from '../../text/duration.ts';
import { oneLine } from '../../text/plain.ts';
import { addBoardOptions, type BoardFlags } from '../board/options.ts';
import { withBoard } from '../board/with-board.ts';
import { timeSince } from '../board/wording.ts';
import { examples } from '../examples.ts';
import { print, printJson, warn } from '../output.ts';
import { wholeNumber } from '../values.ts';
import { tellBoard } from './decision.ts';
import { projectKey, projectOption } from './project.ts';

export function define(command: Command): void {
  command
    .addOption(projectOption())
    .option('--limit <count>', 'how many to show, most urgent first', wholeNumber(1, MOST_LISTED), 50);
  examples(command, ['vp inbox list --project VP --json']);
  addBoardOptions(command).action((flags: BoardFlags & { project?: string; limit: number }) =>
    withBoard(flags, async (board, _root, store) => {
      const filter = { project: await projectKey(board, flags.project), limit: flags.limit };
      await tellBoard(store, board);
      const { items, total } = await listInbox(store, board, filter, ({ message }) => {
        warn(`${message}\nOnly this machine's requests are shown.`);
        process.exitCode = 1;
      });
      if (flags.json) printJson(items);
      else print(items.map(describe).join('\n\n') || 'Nothing waits for you.');
      if (total > items.length) warn(`\n${total - items.length} more are not shown. Raise --limit, or give --project.`);
    }),
  );
}

// An agent's text is whole, since it is what a person decides on, and set off so that it cannot pose as ours.
function describe(request: InboxRequest): string {
  const { id, kind, project, taskKey, runId, machine, createdAt, tool, text, choices } = request;
  const facts = [
    tool === undefined ? kind : `permission for ${oneLine(tool)}`,
    taskKey ?? project,
    !taskKey && runId && `run ${oneLine(runId)}`,
    machine && `on ${oneLine(machine)}`,
    `${timeSince(createdAt)} ago`,
    standing(request),
  ];
  const next = {
    question: `vp inbox answer ${id} TEXT`,
    permission: `vp inbox allow ${id} [--run | --always], or: vp inbox deny ${id}`,
    notice: `vp inbox dismiss ${id}`,
  };
  const quoted = [text, ...choices.map((choice) => `- ${oneLine(choice)}`)].join('\n').replace(/^/gm, '  | ');
  return [`${id}  ${facts.filter(Boolean).join(', ')}`, quoted, `  ${next[kind]}`].join('\n');
}

function standing({ status, expiresAt }: InboxRequest): string | undefined {
  if (status !== 'waiting') return status === 'parked' ? 'parked' : undefined;
  return expiresAt ? `waits ${formatDuration(Math.max(Date.parse(expiresAt) - Date.now(), 1000))} more` : 'waiting';
}
