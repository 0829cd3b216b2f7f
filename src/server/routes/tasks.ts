import { z } from 'zod';
import { BoardError } from '../../board/board.ts';
import { pageOfTasks, workOrder } from '../../board/embedded/listings.ts';
import { addTask, deleteTask, editTask, scoreTask, type TaskChanges, unready } from '../../board/embedded/planning.ts';
import { matchCards, readTask } from '../../board/embedded/tasks.ts';
import type { Task } from '../../board/records.ts';
import { projectChoices } from '../../board/rules.ts';
import { requireFresh } from '../caller.ts';
import { expectedUpdatedAt, FILTER, int, intInQuery, list, optional, string, text } from '../fields.ts';
import { type Call, route } from '../route.ts';

const status = z.enum(['idea', 'refining', 'ready', 'denied']);
const SCORE = { score: int(1, 10), reason: text };
const readiness = optional(z.object(SCORE));
const LINKS = {
  repositoryLocalPath: optional(string),
  repositoryRemoteUrl: optional(string),
  githubIssueUrl: optional(string),
  assignee: optional(string),
};
const NEW_TASK = {
  projectId: optional(text),
  title: text,
  summary: string.default(''),
  details: string.default(''),
  labels: list.default([]),
  acceptanceCriteria: list.default([]),
  dependsOn: list.default([]),
  ...LINKS,
};
const CHANGES = {
  title: optional(text),
  summary: optional(string),
  details: optional(string),
  labels: optional(list),
  acceptanceCriteria: optional(list),
  dependsOn: optional(list),
  ...LINKS,
  status: optional(status),
  onBoard: optional(z.boolean()),
  readiness,
  expectedUpdatedAt,
};
const PAGE = {
  ...FILTER,
  status: optional(z.array(status)),
  limit: optional(intInQuery(1, Number.MAX_SAFE_INTEGER)),
  cursor: optional(text),
};

export const TASK_ROUTES = [
  route('GET /api/ideas', PAGE, ({ store, caller, input }) =>
    pageOfTasks(store, { ...input, projectIds: caller.projectIds(input.projectId) }),
  ),
  route('GET /api/work-order', { projectId: optional(text) }, ({ store, caller, input }) => ({
    items: workOrder(store, caller.projectIds(input.projectId)),
    cyclicTaskIds: [],
  })),
  route(
    'POST /api/ideas',
    NEW_TASK,
    (call) => {
      const { store, caller, input } = call;
      const [project] = input.projectId ? [caller.project(input.projectId)] : caller.projects();
      if (!project) throw new BoardError('invalid', `${projectChoices([])} Create one first.`);
      return { item: addTask(store, project, resolved(call, input)) };
    },
    { status: 201 },
  ),
  route('GET /api/ideas/:task', {}, (call) => ({ item: named(call) })),
  route('PATCH /api/ideas/:task', CHANGES, (call) => {
    requireFresh(named(call), call.input.expectedUpdatedAt);
    return edit(call, call.input);
  }),
  route('DELETE /api/ideas/:task', {}, ({ store, caller, param }) => {
    const task = caller.task(param('task'));
    return { id: task.ideaId, taskId: task.key, dependents: deleteTask(store, task) };
  }),

  route('POST /api/ideas/:task/ready', { available: z.boolean().default(true), readiness }, (call) => {
    const { store, caller, param, input } = call;
    if (input.available) return edit(call, { status: 'ready', readiness: input.readiness });
    return { item: unready(store, caller.task(param('task')), caller.name) };
  }),
  route('POST /api/ideas/:task/readiness', SCORE, (call) => {
    scoreTask(call.store, call.caller.task(call.param('task')), call.input);
    return { item: named(call) };
  }),

  route('PUT /api/ideas/:task/dependencies', { dependsOnIds: z.array(text) }, (call) =>
    edit(call, { dependsOn: call.input.dependsOnIds }),
  ),
  route(
    'POST /api/ideas/:task/dependencies',
    { dependsOnId: text },
    (call) => edit(call, { dependsOn: [...named(call).dependsOn, call.input.dependsOnId] }),
    { status: 201 },
  ),
  route('DELETE /api/ideas/:task/dependencies/:other', {}, (call) => {
    const removed = matchCards(call.store, call.param('other'), call.caller.scope).map(({ ideaId }) => ideaId);
    return edit(call, { dependsOn: named(call).dependsOn.filter((id) => !removed.includes(id)) });
  }),
];

function named({ store, caller, param }: Call<unknown>): ReturnType<typeof readTask> {
  return readTask(store, caller.task(param('task')).ideaId);
}

function edit(call: Call<unknown>, changes: TaskChanges): { item: Task } {
  const { store, caller, param } = call;
  return { item: editTask(store, caller.task(param('task')), resolved(call, changes), caller.name) };
}

function resolved({ caller }: Call<unknown>, changes: TaskChanges): TaskChanges {
  return { ...changes, dependsOn: changes.dependsOn?.map((reference) => caller.task(reference).ideaId) };
}
