import type { Store } from '../../../store/store.ts';
import { BoardError } from '../../board.ts';
import { fold } from '../../rules.ts';
import { machineIdOf, type Report } from '../../runners/link.ts';
import type { Machine } from '../../runners/records.ts';
import { timestamp } from '../rows.ts';

export const OFFLINE_SECONDS = 60;

type Row = Pick<Machine, 'id' | 'name' | 'lastSeenAt'> & { about: string; local: number; signedOff: number };

/** Those that can take an order first. */
export function listMachines(store: Store, projectId: string): Machine[] {
  const sql = 'SELECT id, name, about, local, signedOff, lastSeenAt FROM machines WHERE projectId = ? ORDER BY name';
  const silentSince = timestamp(-OFFLINE_SECONDS);
  const machines = store.all<Row>(sql, projectId).map(({ about, local, signedOff, ...row }): Machine => {
    const isThere = !signedOff && row.lastSeenAt >= silentSince;
    return { ...row, status: isThere ? 'online' : local ? 'asleep' : 'offline', ...JSON.parse(about) };
  });
  return machines.sort((a, b) => Number(a.status === 'offline') - Number(b.status === 'offline'));
}

/** By its name or its id. */
export function readMachine(store: Store, projectId: string, reference: string): Machine {
  const machines = listMachines(store, projectId);
  const machine = machines.find(({ id, name }) => [id, fold(name)].includes(fold(reference)));
  if (machine) return machine;
  const choices = machines.map(({ name }) => name).join(', ');
  throw new BoardError(
    'not-found',
    `There is no machine "${reference}". ${choices ? `Use one of: ${choices}` : HOW_TO_JOIN}`,
  );
}

export const HOW_TO_JOIN = 'On a machine with a checkout, run `vp workspace add` and then `vp daemon`.';

export function requireWorkspace({ name, workspaces }: Machine, wanted: string): void {
  if (workspaces.some((workspace) => workspace.name === wanted)) return;
  const choices = workspaces.map((workspace) => workspace.name).join(', ') || 'none';
  throw new BoardError('not-found', `${name} has no workspace "${wanted}" in this project. It has: ${choices}`);
}

/** Returns the machine's id. `local` is for a daemon on this very store, which no request can claim to be. */
export function noteMachine(store: Store, projectId: string, report: Report, local: boolean): string {
  const { agents, workspaces, sessions } = report;
  const id = machineIdOf(report.key);
  const state = [JSON.stringify({ agents, workspaces, sessions }), Number(report.leaving ?? false), timestamp()];
  // An upsert would override the REPLACE in the table's triggers.
  const known = 'UPDATE machines SET about = ?, signedOff = ?, lastSeenAt = ? WHERE projectId = ? AND id = ?';
  if (store.run(known, ...state, projectId, id) > 0) return id;
  const taken = listMachines(store, projectId).map(({ name }) => fold(name));
  let name = report.name;
  for (let number = 2; taken.includes(fold(name)); number++) name = `${report.name}-${number}`;
  const sql =
    'INSERT INTO machines (about, signedOff, lastSeenAt, projectId, id, name, local) VALUES (?, ?, ?, ?, ?, ?, ?)';
  store.run(sql, ...state, projectId, id, name, Number(local));
  return id;
}

/** The projects in which a machine has gone offline within the last `seconds`, which no write announces. */
export function projectsWithSilentMachines(store: Store, seconds: number): string[] {
  const sql = 'SELECT DISTINCT projectId FROM machines WHERE NOT signedOff AND lastSeenAt BETWEEN ? AND ?';
  const span = [timestamp(-OFFLINE_SECONDS - seconds), timestamp(-OFFLINE_SECONDS)];
  return store.all<{ projectId: string }>(sql, ...span).map(({ projectId }) => projectId);
}

/** Whether an order waits that the daemon of this very store could take. */
export function awaitsLocalDaemon(store: Store): boolean {
  const sql = `SELECT 1 FROM machines m WHERE local AND (
    EXISTS (SELECT 1 FROM machine_runs r WHERE r.finishedAt IS NULL AND r.projectId = m.projectId
      AND coalesce(machineId, m.id) = m.id AND (runId IS NULL OR cancelRequestedAt NOT NULL))
    OR EXISTS (SELECT 1 FROM machine_actions a WHERE a.text IS NULL AND a.projectId = m.projectId AND machineId = m.id))`;
  return store.get(sql) !== undefined;
}

/** The keys of the projects that know the daemon of this very store. */
export function projectsWithLocalMachine(store: Store): string[] {
  const sql = 'SELECT key FROM machines JOIN projects p ON p.id = projectId WHERE local';
  return store.all<{ key: string }>(sql).map(({ key }) => key);
}
