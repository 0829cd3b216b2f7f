import { randomUUID } from 'node:crypto';
import type { Store } from '../../store/store.ts';
import { BoardError, type Heartbeat, type Instruction, type Registration } from '../board.ts';
import type { Worker } from '../records.ts';
import { inAnotherProject } from '../rules.ts';
import { renewAll } from './claims.ts';
import { isHeldBy, releaseAll } from './endings.ts';
import { readHistory } from './history.ts';
import { readAutomation, readProject } from './projects.ts';
import { openReviews } from './reviews.ts';
import { insert, requireText, timestamp, update, withoutNulls } from './rows.ts';
import { type CardRow, matchCards, readCard, type Scope } from './tasks.ts';

export type WorkerRow = Worker & { projectId: string; taskId?: string; runId?: string };

export const HEARTBEAT_SECONDS = 15;

const OFFLINE_SECONDS = 60;
const DAY_SECONDS = 86_400;

export function register(store: Store, request: Registration): Worker {
  const name = requireText('name', request.name);
  const projectId = readProject(store, request.project).id;
  store.run('DELETE FROM workers WHERE projectId = ? AND lastSeenAt < ?', projectId, timestamp(-7 * DAY_SECONDS));
  const [old] = selectWorkers(store, 'w.projectId = ? AND w.name = ?', projectId, name);
  if (old && old.status !== 'offline' && !request.replace) {
    throw new BoardError('conflict', `A worker named ${name} is already online. Stop it, or choose another name.`);
  }
  if (old) store.run('DELETE FROM workers WHERE id = ?', old.id);
  const id = randomUUID();
  const now = timestamp();
  const about = { agent: request.agent.trim(), machine: request.machine.trim(), instance: request.instance };
  const times = { startedAt: now, lastSeenAt: now, stopRequestedAt: old?.stopRequestedAt };
  insert(store, 'workers', { id, projectId, name, mode: request.mode, ...about, ...times });
  renewAll(store, projectId, name);
  return readWorker(store, id);
}

export function heartbeat(
  store: Store,
  id: string,
  beat: Heartbeat & { runId?: string },
  scope?: Scope,
): Instruction[] {
  if (beat.status === 'paused') requireText('reason for a pause', beat.statusReason);
  const reference = beat.status === 'working' ? requireText('task being worked on', beat.task) : undefined;
  const worker = readWorker(store, id);
  const card =
    reference && matchCards(store, reference, scope).length > 0 ? readCard(store, reference, scope) : undefined;
  if (card && card.projectId !== worker.projectId)
    throw inAnotherProject(card.key, readProject(store, worker.projectId));
  const now = timestamp();
  update(store, 'workers', id, {
    status: reference && !card ? 'idle' : beat.status,
    statusReason: beat.statusReason ?? null,
    taskId: card?.ideaId ?? null,
    step: (card && beat.step) ?? null,
    taskStartedAt: card ? (card.ideaId === worker.taskId ? worker.taskStartedAt : now) : null,
    runId: card ? (beat.runId ?? (card.ideaId === worker.taskId ? undefined : null)) : null,
    lastSeenAt: now,
  });
  renewAll(store, worker.projectId, worker.name, beat.leaseSeconds);
  return instructionsFor(store, worker, reference, card);
}

export function signOff(store: Store, id: string): void {
  for (const worker of selectWorkers(store, 'w.id = ?', id)) {
    releaseAll(store, worker.projectId, worker.name, `${worker.name} signed off`);
    store.run('DELETE FROM workers WHERE id = ?', id);
  }
}

export function stopWorker(store: Store, id: string): Worker {
  const worker = readWorker(store, id);
  if (worker.status === 'offline') {
    signOff(store, id);
    return worker;
  }
  update(store, 'workers', id, { stopRequestedAt: worker.stopRequestedAt ?? timestamp() });
  return readWorker(store, id);
}

export function removeWorker(store: Store, worker: Worker): void {
  if (worker.status !== 'offline')
    throw new BoardError('conflict', `The worker ${worker.name} is online. Stop it instead.`);
  signOff(store, worker.id);
}

export function offlineWorkers(store: Store, projectId: string): Worker[] {
  return selectWorkers(store, 'w.projectId = ? AND w.lastSeenAt < ?', projectId, timestamp(-OFFLINE_SECONDS));
}

/** The projects in which a worker has gone offline within the last `seconds`, which no write announces. */
export function projectsWithSilence(store: Store, seconds: number): string[] {
  const span = [timestamp(-OFFLINE_SECONDS - seconds), timestamp(-OFFLINE_SECONDS)];
  return selectWorkers(store, 'w.lastSeenAt BETWEEN ? AND ?', ...span).map(({ projectId }) => projectId);
}

export function listWorkers(store: Store, ...projectIds: string[]): Worker[] {
  const offline = (worker: Worker): number => Number(worker.status === 'offline');
  const recent = 'w.projectId IN (SELECT value FROM json_each(?)) AND w.lastSeenAt >= ? ORDER BY w.name';
  return selectWorkers(store, recent, JSON.stringify(projectIds), timestamp(-DAY_SECONDS)).sort(
    (a, b) => offline(a) - offline(b),
  );
}

function instructionsFor(store: Store, worker: WorkerRow, reference?: string, card?: CardRow): Instruction[] {
  const instructions: Instruction[] = [];
  const { paused, reason = 'Automation is paused from the board' } = readAutomation(store, worker.projectId);
  if (paused) instructions.push({ type: 'pause', reason });
  if (worker.stopRequestedAt) instructions.push({ type: 'stop', reason: 'Stopped from the board' });
  if (reference && !card) instructions.push({ type: 'cancel', reason: 'The task does not exist', taskId: reference });
  if (
    card &&
    !isHeldBy(card, worker.name) &&
    !openReviews(store, card).some(({ reviewer }) => reviewer === worker.name)
  ) {
    const latest = readHistory(store, card, 1)[0]?.message ?? `Task ${card.key} is not claimed by ${worker.name}`;
    instructions.push({ type: 'cancel', reason: latest, taskId: card.ideaId, taskKey: card.key });
  }
  return instructions;
}

export function readWorker(store: Store, id: string, scope?: Scope): WorkerRow {
  const [worker] = selectWorkers(store, 'w.id = ?', id);
  if (worker && (scope?.includes(worker.projectId) ?? true)) return worker;
  throw new BoardError('not-found', `There is no worker ${id}. It has signed off, or another took over its name.`);
}

function selectWorkers(store: Store, where: string, ...values: string[]): WorkerRow[] {
  const sql = `SELECT w.*, p.key || '-' || t.taskNumber AS taskKey, t.title AS taskTitle
    FROM workers w JOIN projects p ON p.id = w.projectId LEFT JOIN tasks t ON t.id = w.taskId WHERE ${where}`;
  const silentSince = timestamp(-OFFLINE_SECONDS);
  return store
    .all<WorkerRow>(sql, ...values)
    .map((row) => ({ ...withoutNulls(row), status: row.lastSeenAt < silentSince ? 'offline' : row.status }));
}
