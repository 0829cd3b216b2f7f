// A person's side of the console. No worker's token reaches it: an order runs in someone's own checkout.
import { z } from 'zod';
import { orderAction, readAction } from '../../board/embedded/runners/actions.ts';
import { listMachines } from '../../board/embedded/runners/machines.ts';
import { cancelRun, listRuns, readRun, sendMessage, startRun } from '../../board/embedded/runners/runs.ts';
import { endLostOrders } from '../../board/embedded/runners/silence.ts';
import { ACTION, ID, MESSAGE, OWN_BUSINESS, START } from '../../board/runners/orders.ts';
import { type MachineRun, newOrderId } from '../../board/runners/records.ts';
import { cursor, intInQuery, optional, text } from '../fields.ts';
import { type Call, route } from '../route.ts';
import { readRunTranscript } from '../run-transcripts.ts';
import { MACHINE_ROUTES } from './machines.ts';

const PERSON = { access: 'person' } as const;
const CREATES = { ...PERSON, status: 201 } as const;

const id = optional(ID).transform((given) => given ?? newOrderId());
// Other unknown fields are ignored, but a caller who sends one of these must not believe that it holds.
const refused = z.never(OWN_BUSINESS).optional();
const CONFINEMENT = { sandbox: refused, mounts: refused, env: refused, environment: refused, network: refused };

export const RUNNER_ROUTES = [
  ...MACHINE_ROUTES,
  route(
    'GET /api/machines',
    { projectId: text },
    ({ store, caller, input }) => ({ items: listMachines(store, caller.project(input.projectId).id) }),
    PERSON,
  ),

  route(
    'GET /api/runs',
    { projectId: text, limit: intInQuery(1, 1000).default(100), sessionId: optional(ID) },
    ({ store, caller, input }) => {
      endLostOrders(store);
      return { items: listRuns(store, caller.project(input.projectId).id, input) };
    },
    PERSON,
  ),
  route(
    'POST /api/runs',
    { id, projectId: text, machine: optional(text), ...START, ...CONFINEMENT },
    ({ store, caller, input: { projectId, ...order } }) => ({
      item: startRun(store, caller.project(projectId).id, order, caller.name),
    }),
    CREATES,
  ),
  route('GET /api/runs/:run', {}, (call) => ({ item: runOf(call) }), PERSON),
  route(
    'GET /api/runs/:run/transcript',
    { cursor: optional(cursor) },
    (call) => readRunTranscript(call.store, runOf(call), call.input.cursor),
    PERSON,
  ),
  route(
    'POST /api/runs/:run/messages',
    { id, ...MESSAGE, ...CONFINEMENT },
    (call) => ({ item: sendMessage(call.store, runOf(call), call.input, call.caller.name) }),
    CREATES,
  ),
  route('POST /api/runs/:run/cancel', {}, (call) => ({ item: cancelRun(call.store, runOf(call)) }), PERSON),

  route(
    'POST /api/workspace-actions',
    { id, projectId: text, machine: text, ...ACTION },
    ({ store, caller, input: { projectId, ...order } }) => ({
      item: orderAction(store, caller.project(projectId).id, order, caller.name),
    }),
    CREATES,
  ),
  route(
    'GET /api/workspace-actions/:action',
    {},
    ({ store, caller, param }) => ({ item: readAction(store, param('action'), caller.scope) }),
    PERSON,
  ),
];

function runOf({ store, caller, param }: Call<unknown>): MachineRun {
  return readRun(store, param('run'), caller.scope);
}
