import type { Store } from '../../../store/store.ts';
import { BoardError } from '../../board.ts';
import { type OrderOf, readOrder } from '../../runners/orders.ts';
import type { WorkspaceAction } from '../../runners/records.ts';
import { insert, timestamp, withoutNulls } from '../rows.ts';
import type { Scope } from '../tasks.ts';
import { readMachine, requireWorkspace } from './machines.ts';
import { usedId } from './runs.ts';

export function readAction(store: Store, id: string, scope?: Scope): WorkspaceAction {
  const sql = `SELECT a.id, a.projectId, m.name AS machine, fields ->> 'workspace' AS workspace,
      fields ->> 'action' AS action, status, text, orderedBy, createdAt
    FROM machine_actions a JOIN machines m ON m.projectId = a.projectId AND m.id = machineId WHERE a.id = ?`;
  const row = store.get<WorkspaceAction>(sql, id);
  if (row && (scope?.includes(row.projectId) ?? true)) return withoutNulls(row);
  throw new BoardError('not-found', `There is no workspace action "${id}". Results are kept for a day.`);
}

export function orderAction(
  store: Store,
  projectId: string,
  { machine: named, ...given }: OrderOf<'action'> & { machine: string },
  orderedBy: string,
): WorkspaceAction {
  const { id, ...order } = readOrder({ ...given, kind: 'action' });
  const machine = readMachine(store, projectId, named);
  const fields = JSON.stringify(order);
  const sql = 'SELECT projectId = ? AND machineId = ? AND fields = ? AS isSame FROM machine_actions WHERE id = ?';
  const known = store.get<{ isSame: number }>(sql, projectId, machine.id, fields, id);
  if (known && !known.isSame) throw usedId(id);
  if (known) return readAction(store, id);

  requireWorkspace(machine, order.workspace);
  if (order.action === 'commit' && !order.message)
    throw new BoardError('invalid', 'A commit needs a message. Give one with -m.');
  // By the time that it came back, its checkout might hold other work than the person saw.
  if (machine.status === 'offline')
    throw new BoardError('conflict', `${machine.name} is offline. Start \`vp daemon\` there, and try again.`);
  const about = { projectId, machineId: machine.id, orderedBy, createdAt: timestamp() };
  insert(store, 'machine_actions', { id, fields, status: 'waiting', ...about });
  return readAction(store, id);
}
