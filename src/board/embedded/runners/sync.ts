import type { Store } from '../../../store/store.ts';
import type { Reply, Report, RunReport } from '../../runners/link.ts';
import type { Order } from '../../runners/orders.ts';
import { isLive } from '../../runners/records.ts';
import { insert, timestamp, update } from '../rows.ts';
import { listMachines, noteMachine, OFFLINE_SECONDS } from './machines.ts';
import { holdersOf, shouldTake, type Wish } from './placement.ts';
import { expireActions } from './silence.ts';

// Ten prompts of the greatest length are a small reply. The machine comes back for the rest at once.
const MOST_ORDERS = 10;

interface Seat {
  projectId: string;
  machineId: string;
}

/** Takes a machine's report in, and hands it what it is to do. `local` is for a daemon on this very store. */
export function sync(store: Store, projectId: string, report: Report, local: boolean): Reply {
  const machineId = noteMachine(store, projectId, report, local);
  const seat = { projectId, machineId };
  for (const run of report.runs) noteRun(store, seat, run, local);
  for (const { id, ok, text } of report.results) {
    const sql = 'UPDATE machine_actions SET status = ?, text = ? WHERE id = ? AND projectId = ? AND machineId = ?';
    store.run(sql, ok ? 'done' : 'failed', text, id, projectId, machineId);
  }
  if (!report.leaving) assignRuns(store, seat);
  expireActions(store);
  const own = 'projectId = ? AND machineId = ?';
  const live = `SELECT id, runId, cancelRequestedAt NOT NULL AS cancel FROM machine_runs
    WHERE ${own} AND finishedAt IS NULL AND (cancelRequestedAt NOT NULL OR (runId NOT NULL AND (status != 'queued' OR localRunId IS NULL)))`;
  const rows = store.all<{ id: string; runId: string | null; cancel: number }>(live, projectId, machineId);
  const late = `SELECT id FROM machine_actions WHERE ${own} AND text IS NULL AND createdAt < ?`;
  return {
    overdue: store.all<{ id: string }>(late, projectId, machineId, timestamp(-OFFLINE_SECONDS)).map(({ id }) => id),
    orders: report.leaving ? [] : [...handOutActions(store, seat), ...handOutRuns(store, seat)],
    live: rows.map(({ id, runId, cancel }) => ({ id, runId: runId ?? undefined, cancel: cancel === 1 })),
  };
}

/** The machine's word stands, even for a run that was given up for lost. */
function noteRun(store: Store, seat: Seat, run: RunReport, local: boolean): void {
  const { id, runId, sessionId, agent, status, branch, workspace, startedAt } = run;
  const known = store.get<Seat>('SELECT projectId, machineId FROM machine_runs WHERE id = ?', id);
  const finishedAt = isLive(run) ? null : (run.finishedAt ?? timestamp());
  const state = {
    runId,
    sessionId,
    agent,
    status,
    detail: run.detail ?? null,
    branch,
    workspace,
    startedAt,
    finishedAt,
  };
  const localRunId = local && runId && store.get('SELECT 1 FROM runs WHERE id = ?', runId) ? runId : undefined;
  if (known?.projectId === seat.projectId && known.machineId === seat.machineId) {
    update(store, 'machine_runs', id, { ...state, localRunId });
  } else if (!known && run.prompt !== undefined) {
    const { prompt, createdAt = timestamp() } = run;
    insert(store, 'machine_runs', {
      id,
      ...seat,
      ...state,
      agent: agent ?? '',
      localRunId,
      prompt,
      createdAt,
      handedOut: 1,
    });
  }
}

function assignRuns(store: Store, { projectId, machineId }: Seat): void {
  const open = `SELECT id, fields FROM machine_runs WHERE projectId = ? AND machineId IS NULL AND finishedAt IS NULL
    ORDER BY rowid`;
  const waiting = store.all<{ id: string; fields: string }>(open, projectId);
  if (waiting.length === 0) return;
  const machines = listMachines(store, projectId);
  const machine = machines.find(({ id }) => id === machineId);
  if (!machine) return;
  const others = machines.filter((other) => other !== machine);
  // A run may be reported as started before its workspace is as busy.
  const free = machine.workspaces.flatMap(({ name, busy }) => (busy ? [] : name));
  const given = `SELECT 1 FROM machine_runs WHERE projectId = ? AND machineId = ? AND finishedAt IS NULL
    AND iif(status = 'queued', fields ->> 'kind' = 'start', workspace IN (SELECT value FROM json_each(?)))`;
  let promised = store.all(given, projectId, machineId, JSON.stringify(free)).length;
  const onBranches = `SELECT DISTINCT machineId, branch FROM machine_runs INDEXED BY machine_runs_live
    WHERE projectId = ? AND finishedAt IS NULL AND machineId NOT NULL AND branch NOT NULL`;
  const working = store.all<{ machineId: string; branch?: string }>(onBranches, projectId);
  for (const { id, fields } of waiting) {
    const wish: Wish = JSON.parse(fields);
    const holders = [
      ...holdersOf(machines, wish.branch).map(({ id }) => id),
      ...working.flatMap((run) => (run.branch === wish.branch ? run.machineId : [])),
    ];
    // The branch's own machine takes it at once, and queues it there.
    const takes =
      holders.length > 0
        ? holders.includes(machineId) && machine.agents.includes(wish.agent)
        : shouldTake(machine, promised, others, wish);
    if (!takes) continue;
    update(store, 'machine_runs', id, { machineId });
    if (wish.branch) working.push({ machineId, branch: wish.branch });
    promised++;
  }
}

function handOutRuns(store: Store, { projectId, machineId }: Seat): Order[] {
  const sql = `SELECT id, prompt, fields FROM machine_runs WHERE projectId = ? AND machineId = ? AND finishedAt IS NULL
    AND runId IS NULL AND cancelRequestedAt IS NULL AND fields NOT NULL ORDER BY rowid LIMIT ${MOST_ORDERS}`;
  return store
    .all<{ id: string; prompt: string; fields: string }>(sql, projectId, machineId)
    .map(({ fields, ...row }) => {
      store.run('UPDATE machine_runs SET handedOut = 1 WHERE id = ? AND NOT handedOut', row.id);
      return { ...row, ...JSON.parse(fields) };
    });
}

function handOutActions(store: Store, { projectId, machineId }: Seat): Order[] {
  const open = 'projectId = ? AND machineId = ? AND text IS NULL';
  store.run(`UPDATE machine_actions SET status = 'taken' WHERE ${open} AND status = 'waiting'`, projectId, machineId);
  const sql = `SELECT id, fields FROM machine_actions WHERE ${open} ORDER BY rowid LIMIT ${MOST_ORDERS}`;
  return store
    .all<{ id: string; fields: string }>(sql, projectId, machineId)
    .map(({ id, fields }) => ({ id, ...JSON.parse(fields) }));
}
