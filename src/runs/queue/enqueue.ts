import { EXIT, UserError } from '../../errors.ts';
import type { SqlValue, Store } from '../../store/store.ts';
import { newRunId, type Run, readRun } from '../records.ts';
import { sessionFor } from '../sessions/open.ts';
import type { AgentOrder, CommandOrder, Order } from './order.ts';

export const MOST_MESSAGE_BYTES = 2 ** 20;

type Columns = Record<string, SqlValue>;

/** Adds a run to the queue, in the caller's transaction if there is one. `wakeDaemon` must follow the commit. */
export function enqueue(store: Store, order: Order): Run {
  return store.transaction(() => {
    const known = order.orderId && store.get<{ id: string }>('SELECT id FROM runs WHERE orderId = ?', order.orderId);
    return readRun(store, known ? known.id : insert(store, order)) as Run;
  });
}

export function requireMessage(message: string): void {
  if (!message.trim()) throw new UserError('The message is empty. Say what the agent should do.', EXIT.usage);
  if (Buffer.byteLength(message) <= MOST_MESSAGE_BYTES) return;
  throw new UserError('The message is longer than 1 MB. Put the bulk in a file of the repository.', EXIT.usage);
}

/** What a queued run was given. */
export function inputOf(store: Store, id: string): { message: string; spec: unknown } {
  const row = store.get<{ message: string; spec: string }>('SELECT message, spec FROM messages WHERE runId = ?', id);
  return { message: row?.message ?? '', spec: JSON.parse(row?.spec ?? '{}') };
}

function insert(store: Store, order: Order): string {
  const id = newRunId();
  const parent = order.parentRunId === undefined ? undefined : readRun(store, order.parentRunId);
  const run: Columns = {
    id,
    kind: order.kind,
    status: 'queued',
    queued: 1,
    board: order.scope.board,
    project: order.scope.project,
    repository: order.scope.repository,
    orderId: order.orderId ?? null,
    triggerId: order.triggerId ?? null,
    parentRunId: order.parentRunId ?? null,
    rootRunId: parent ? (parent.rootRunId ?? parent.id) : null,
    depth: order.depth ?? (parent ? parent.depth + 1 : 0),
    timeoutMs: order.timeoutMs && Number.isFinite(order.timeoutMs) ? Math.round(order.timeoutMs) : null,
    createdAt: new Date().toISOString(),
    ...(order.kind === 'agent' ? turnColumns(store, order) : { title: order.title }),
  };
  const columns = Object.keys(run);
  store.run(`INSERT INTO runs (${columns}) VALUES (${columns.map(() => '?')})`, ...Object.values(run));
  const message = order.kind === 'agent' ? order.message : '';
  store.run('INSERT INTO messages (runId, message, spec) VALUES (?, ?, ?)', id, message, JSON.stringify(specOf(order)));
  return id;
}

function turnColumns(store: Store, order: AgentOrder): Columns {
  requireMessage(order.message);
  const session = sessionFor(store, order);
  const earlier = order.continues === undefined ? undefined : readRun(store, order.continues);
  const callbackSessionId = order.callbackSessionId ?? earlier?.callbackSessionId;
  return {
    title: session.agent,
    sessionId: session.id,
    repository: session.repository,
    branch: session.branch,
    delivery: order.delivery,
    // A session that answered itself would never rest.
    callbackSessionId: callbackSessionId && callbackSessionId !== session.id ? callbackSessionId : null,
    waiter: order.waiter ?? null,
    ...(earlier && {
      parentRunId: earlier.parentRunId,
      rootRunId: earlier.rootRunId ?? earlier.id,
      depth: earlier.depth,
      timeoutMs: earlier.timeoutMs,
    }),
  };
}

function specOf(order: AgentOrder | CommandOrder): unknown {
  if (order.kind === 'command') return order.spec ?? {};
  return { allowDirty: ('allowDirty' in order.target && order.target.allowDirty) || undefined };
}
