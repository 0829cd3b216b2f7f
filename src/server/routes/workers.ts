import { z } from 'zod';
import { readAutomation } from '../../board/embedded/projects.ts';
import { timestamp } from '../../board/embedded/rows.ts';
import {
  HEARTBEAT_SECONDS,
  heartbeat,
  listWorkers,
  offlineWorkers,
  register,
  removeWorker,
  signOff,
  stopWorker,
} from '../../board/embedded/workers.ts';
import { leaseSeconds, mode, note, optional, string, text } from '../fields.ts';
import { route } from '../route.ts';

const REGISTRATION = {
  projectId: text,
  name: text,
  agent: string.default(''),
  machine: string.default(''),
  mode: optional(mode),
  instance: note,
  replace: optional(z.boolean()),
};
const HEARTBEAT = {
  status: z.enum(['idle', 'working', 'paused']),
  statusReason: note,
  task: optional(text),
  step: optional(z.enum(['preparing_workspace', 'agent_running', 'verifying', 'handing_over'])),
  leaseSeconds,
  runId: note,
};

export const WORKER_ROUTES = [
  route(
    'POST /api/workers',
    REGISTRATION,
    ({ store, caller, input }) => ({
      item: register(store, { ...input, project: caller.project(input.projectId).id }),
      instructions: [],
      heartbeatSeconds: HEARTBEAT_SECONDS,
    }),
    { status: 201 },
  ),
  route('POST /api/workers/:worker/heartbeat', HEARTBEAT, ({ store, caller, param, input }) => {
    const { id } = caller.worker(param('worker'));
    const instructions = heartbeat(store, id, input, caller.scope);
    return { item: caller.worker(id), instructions, heartbeatSeconds: HEARTBEAT_SECONDS };
  }),
  route('POST /api/workers/:worker/sign-off', {}, ({ store, caller, param }) => {
    const worker = caller.worker(param('worker'));
    signOff(store, worker.id);
    return { item: { ...worker, status: 'offline', stoppedAt: timestamp() } };
  }),
  route('POST /api/workers/:worker/stop', {}, ({ store, caller, param }) => ({
    item: stopWorker(store, caller.worker(param('worker')).id),
  })),

  route('GET /api/workers', { projectId: optional(text) }, ({ store, caller, input }) => {
    const projectIds = caller.projectIds(input.projectId);
    const [projectId] = input.projectId ? projectIds : [];
    return {
      items: listWorkers(store, ...projectIds),
      automation: projectId && { projectId, ...readAutomation(store, projectId) },
    };
  }),
  route('GET /api/workers/:worker', {}, ({ caller, param }) => ({ item: caller.worker(param('worker')) })),
  route('DELETE /api/workers/:worker', {}, ({ store, caller, param }) => {
    const item = caller.worker(param('worker'));
    removeWorker(store, item);
    return { item };
  }),
  route(
    'POST /api/workers/remove-offline',
    { projectId: optional(text) },
    ({ store, caller, input }) => {
      const items = caller.projectIds(input.projectId).flatMap((id) => offlineWorkers(store, id));
      for (const worker of items) removeWorker(store, worker);
      return { items };
    },
    { inQuery: true },
  ),
];
