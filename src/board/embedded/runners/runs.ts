import type { Store } from '../../../store/store.ts';
import { BoardError } from '../../board.ts';
import { type Order, type OrderOf, readOrder } from '../../runners/orders.ts';
import { isLive, type Machine, type MachineRun } from '../../runners/records.ts';
import { insert, timestamp, update, withoutNulls } from '../rows.ts';
import type { Scope } from '../tasks.ts';
import { HOW_TO_JOIN, listMachines, readMachine, requireWorkspace } from './machines.ts';
import { whyNotTaken } from './placement.ts';

const select = (
  prompt: string,
  detail: string,
): string => `SELECT r.id, r.projectId, m.name AS machine, machineId, runId,
    sessionId, agent, ${prompt} AS prompt, status, ${detail} AS detail, branch, workspace, orderedBy, createdAt, startedAt,
    finishedAt, cancelRequestedAt
  FROM machine_runs r LEFT JOIN machines m ON m.projectId = r.projectId AND m.id = machineId`;
const BRIEF = select('substr(prompt, 1, 300)', 'substr(detail, 1, 300)');
const WHOLE = select('prompt', 'detail');

/** The newest and all that are live, or else one session's. Newest first, with only the start of each text. */
export function listRuns(store: Store, projectId: string, filter: { limit: number; sessionId?: string }): MachineRun[] {
  const { limit, sessionId } = filter;
  if (sessionId) {
    const sql = `${BRIEF} WHERE r.projectId = ? AND sessionId = ? ORDER BY createdAt DESC, r.rowid DESC LIMIT ?`;
    return explained(store, store.all<MachineRun>(sql, projectId, sessionId, limit));
  }
  const sql = `${BRIEF} WHERE r.rowid IN (
      SELECT * FROM (SELECT rowid FROM machine_runs WHERE projectId = ?1 ORDER BY createdAt DESC LIMIT ?2)
      UNION SELECT rowid FROM machine_runs INDEXED BY machine_runs_live WHERE projectId = ?1 AND finishedAt IS NULL)
    ORDER BY createdAt DESC, r.rowid DESC`;
  return explained(store, store.all<MachineRun>(sql, projectId, limit));
}

/** By the start of its id. */
export function readRun(store: Store, reference: string, scope?: Scope): MachineRun {
  const sql = `${WHOLE} WHERE r.id >= ?1 AND r.id < ?1 || '~' AND ?1 != ''
    AND (?2 IS NULL OR r.projectId IN (SELECT value FROM json_each(?2))) ORDER BY r.id LIMIT 2`;
  const [run, other] = explained(store, store.all<MachineRun>(sql, reference, scope ? JSON.stringify(scope) : null));
  if (!run) throw new BoardError('not-found', `There is no run "${reference}". \`vp console runs\` shows them.`);
  if (other && run.id !== reference)
    throw new BoardError('invalid', `Several runs start with "${reference}". Give more of the id.`);
  return run;
}

export function startRun(
  store: Store,
  projectId: string,
  { machine: named, ...fields }: OrderOf<'start'> & { machine?: string },
  orderedBy: string,
): MachineRun {
  const order = readOrder({ ...fields, kind: 'start' });
  const { agent, workspace, branch } = order;
  return placeOnce(store, projectId, order, () => {
    const all = listMachines(store, projectId);
    const implied = workspace !== undefined && all.length === 1 ? all[0] : undefined;
    const machine = named === undefined ? implied : readMachine(store, projectId, named);
    if (workspace !== undefined) {
      if (!machine) throw new BoardError('invalid', `Name the machine that has the workspace "${workspace}" too.`);
      requireWorkspace(machine, workspace);
    }
    requireAgent(machine ? [machine] : all, agent);
    return { machineId: machine?.id, agent, workspace, branch, orderedBy };
  });
}

/** A further message for a run's session, which becomes a run of its own. */
export function sendMessage(
  store: Store,
  { id, projectId, machineId, sessionId, agent }: MachineRun,
  fields: Omit<OrderOf<'message'>, 'session'>,
  orderedBy: string,
): MachineRun {
  if (!sessionId) throw new BoardError('conflict', `Run ${id} has no session to continue. Start a new run instead.`);
  const order = readOrder({ ...fields, kind: 'message', session: sessionId });
  return placeOnce(store, projectId, order, () => ({ machineId, sessionId, agent, orderedBy }));
}

/** Cancelling a run that has ended changes nothing. */
export function cancelRun(store: Store, run: MachineRun): MachineRun {
  if (!isLive(run)) return run;
  update(store, 'machine_runs', run.id, { cancelRequestedAt: run.cancelRequestedAt ?? timestamp() });
  // Once a machine has been handed the order it may have started, and only the machine can say.
  const unsent = `UPDATE machine_runs SET status = 'cancelled', detail = 'Cancelled before it started', finishedAt = ?
    WHERE id = ? AND NOT handedOut`;
  store.run(unsent, timestamp(), run.id);
  return readRun(store, run.id);
}

function placeOnce(
  store: Store,
  projectId: string,
  order: Exclude<Order, { kind: 'action' }>,
  describe: () => Record<string, string | undefined>,
): MachineRun {
  const { id, prompt, ...rest } = order;
  const fields = JSON.stringify(rest);
  const sql = 'SELECT projectId = ? AND prompt = ? AND fields IS ? AS isSame FROM machine_runs WHERE id = ?';
  const known = store.get<{ isSame: number }>(sql, projectId, prompt, fields, id);
  if (known && !known.isSame) throw usedId(id);
  const status = 'queued';
  if (!known)
    insert(store, 'machine_runs', { id, projectId, prompt, fields, status, createdAt: timestamp(), ...describe() });
  return readRun(store, id);
}

export function usedId(id: string): BoardError {
  return new BoardError('conflict', `Another order has the id ${id}. Give each order its own.`);
}

function requireAgent(machines: Machine[], agent: string): void {
  const able = machines.filter(({ workspaces }) => workspaces.length > 0);
  const who = machines.length === 1 ? machines[0]?.name : 'any machine';
  if (able.length === 0) throw new BoardError('conflict', `This project has no workspace on ${who}. ${HOW_TO_JOIN}`);
  const agents = [...new Set(able.flatMap((machine) => machine.agents))];
  if (agents.includes(agent)) return;
  throw new BoardError('invalid', `There is no agent "${agent}" on ${who}. Use one of: ${agents.join(', ')}`);
}

function explained(store: Store, rows: MachineRun[]): MachineRun[] {
  const machines = new Map<string, Machine[]>();
  return rows.map(withoutNulls).map((run) => {
    if (!isLive(run)) return run;
    const all = machines.get(run.projectId) ?? listMachines(store, run.projectId);
    machines.set(run.projectId, all);
    const own = all.find(({ id }) => id === run.machineId);
    if (own?.status === 'offline') return { ...run, detail: `${own.name} is offline` };
    if (run.runId) return run;
    return { ...run, detail: own ? `Sent to ${own.name}` : whyNotTaken(all, run) };
  });
}
