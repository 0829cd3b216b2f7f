import { z } from 'zod';
import { BoardError } from '../../board/board.ts';
import { readHistory } from '../../board/embedded/history.ts';
import { addReport, readReports } from '../../board/embedded/reports.ts';
import { intInQuery, mode, moment, note, optional, sha, string, text, untrimmed, verdict } from '../fields.ts';
import { route } from '../route.ts';

const REPORT = {
  outcome: z.enum(['done', 'failed', 'timed_out', 'cancelled', 'usage_limit', 'needs_input']),
  kind: optional(mode),
  verdict: optional(verdict),
  feedback: note,
  summary: string.default(''),
  commits: z
    .array(z.object({ sha, subject: string.default('') }))
    .max(200)
    .default([]),
  branchName: note,
  verifyCommand: note,
  verifyExitCode: optional(z.int()),
  verifyOutput: optional(untrimmed).transform((output) => output || undefined),
  durationSeconds: optional(z.int().min(0)),
  failureReason: note,
  startedAt: optional(moment),
  finishedAt: optional(moment),
  agent: note,
  workerName: note,
  workerId: optional(text),
};

export const REPORT_ROUTES = [
  route(
    'POST /api/ideas/:task/runs',
    REPORT,
    ({ store, caller, param, input }) => {
      const task = caller.task(param('task'));
      const worker = input.workerId ? caller.worker(input.workerId) : undefined;
      if (worker && worker.projectId !== task.projectId) {
        throw new BoardError('invalid', `The worker ${worker.name} is not in the project of task ${task.key}.`);
      }
      const from = worker && {
        workerName: worker.name,
        agent: input.agent ?? (worker.agent || undefined),
        kind: input.kind ?? worker.mode,
      };
      return { item: addReport(store, task, { ...input, ...from }) };
    },
    { status: 201 },
  ),
  route(
    'GET /api/ideas/:task/runs',
    { limit: optional(intInQuery(1, 100)), before: optional(text) },
    ({ store, caller, param, input }) => {
      const { limit = 20, before } = input;
      const found = readReports(store, caller.task(param('task')), limit + 1, before);
      return { items: found.slice(0, limit), nextCursor: found[limit] && found[limit - 1]?.id };
    },
  ),
  route('GET /api/ideas/:task/history', {}, ({ store, caller, param }) => {
    const task = caller.task(param('task'));
    return { items: readHistory(store, task).map((event) => ({ ...event, ideaId: task.ideaId })) };
  }),
];
