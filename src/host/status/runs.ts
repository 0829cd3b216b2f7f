import { RUN_FIELDS, type Run, SHOWN_TO_AGENTS } from '../../runs/records.ts';
import type { Scope } from '../../runs/scope.ts';
import { socketOf } from '../../store/owners.ts';
import { reach } from '../../store/sockets.ts';
import type { Store } from '../../store/store.ts';
import type { Anomaly } from './anomalies.ts';

const OURS = `(?1 IS NULL OR (board = ?1 AND project = ?2 AND ${SHOWN_TO_AGENTS}))`;

/** The running runs, then the next of the queued ones. A watch's waiter is left to its watch. */
export async function readRuns(
  store: Store,
  scope: Scope | undefined,
  limit: number,
): Promise<{ live: Run[]; queued: boolean; anomalies: Anomaly[] }> {
  const select = (where: string): Run[] =>
    store.all<Run>(`SELECT ${RUN_FIELDS} FROM runs ${where}`, scope?.board ?? null, scope?.project ?? null);
  const started = (): Run[] => select(`INDEXED BY runs_live WHERE status = 'running' AND ${OURS} ORDER BY startedAt`);
  const owners = [...new Set(started().map(({ owner }) => owner))];
  const states = new Map(await Promise.all(owners.map(async (id) => [id, await stateOf(store, id)] as const)));
  // Read again, since an owner that has just left in good order has ended its runs first.
  const running = started().filter(({ kind }) => kind !== 'waiter');
  const queued = select(`INDEXED BY runs_queued WHERE status = 'queued' AND kind != 'waiter' AND ${OURS}
    ORDER BY rowid LIMIT ${limit}`);
  const whose = (state: 'gone' | 'busy'): Run[] => running.filter(({ owner }) => states.get(owner) === state);
  const alive = running.filter(({ owner }) => states.get(owner) !== 'gone');
  return {
    live: [...alive, ...queued],
    queued: queued.length > 0,
    anomalies: [
      ...whose('gone').map(about('run_owner_missing', 'died with its worker or daemon. `vp task list` settles it.')),
      ...whose('busy').map(about('run_ownership_unknown', 'has an owner that does not answer. It may be suspended.')),
      ...sharing(alive).map(about('workspace_conflict', 'works in the same folder as another agent. Cancel one.')),
    ],
  };
}

async function stateOf(store: Store, owner: string): Promise<'alive' | 'gone' | 'busy'> {
  const socket = await reach(socketOf(store, owner));
  if (typeof socket === 'string') return socket;
  socket.destroy();
  return 'alive';
}

function sharing(runs: Run[]): Run[] {
  const agents = runs.filter(({ kind, workspace, turnRunId }) => kind === 'agent' && workspace && !turnRunId);
  return agents.filter((run) => agents.some((other) => other !== run && other.workspace === run.workspace));
}

function about(code: Anomaly['code'], problem: string): (run: Run) => Anomaly {
  return ({ id, taskKey }) => ({ code, id, text: `Run ${id}${taskKey ? ` of ${taskKey}` : ''} ${problem}` });
}
