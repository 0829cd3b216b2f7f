import { once } from 'node:events';
import type { Board } from '../../board/board.ts';
import type { Worker } from '../../board/records.ts';
import type { Config } from '../../config/config.ts';
import { messageOf } from '../../errors.ts';
import type { Scope } from '../../runs/scope.ts';
import type { Store } from '../../store/store.ts';
import { openBoard } from '../board.ts';
import type { Anomaly } from './anomalies.ts';

export type WorkerBrief = Worker & { board: string; project: string };

export interface PauseBrief {
  kind: 'project' | 'login' | 'worker';
  what: string;
  reason: string | null;
  /** When work is tried again. Null for a pause that a person must lift. */
  until: string | null;
}

interface BoardStatus {
  workers: WorkerBrief[];
  pauses: PauseBrief[];
  anomalies: Anomaly[];
}

const PATIENCE_SECONDS = 3;

/** The workers and paused projects of the embedded board, and of the configured one. */
export async function readBoards(store: Store, remote: Config['board'], scope?: Scope): Promise<BoardStatus> {
  const addresses = [{ ...remote, url: undefined, token: undefined }, ...(remote.url ? [remote] : [])];
  const parts = await Promise.all(addresses.map((address) => readBoard(store, address, scope)));
  return {
    workers: parts.flatMap(({ workers }) => workers),
    pauses: parts.flatMap(({ pauses }) => pauses),
    anomalies: parts.flatMap(({ anomalies }) => anomalies),
  };
}

async function readBoard(store: Store, address: Config['board'], scope: Scope | undefined): Promise<BoardStatus> {
  const status: BoardStatus = { workers: [], pauses: [], anomalies: [] };
  let board: Board | undefined;
  try {
    board = await openBoard(address, store);
    if (scope && scope.board !== board.id) return status;
    return await Promise.race([askBoard(board, scope), silence()]);
  } catch (error) {
    if (!address.url) throw error;
    const text = `The board's workers and pauses are not shown: ${messageOf(error)}`;
    return { ...status, anomalies: [{ code: 'board_unreachable', id: null, text }] };
  } finally {
    await board?.close();
  }
}

async function askBoard(board: Board, scope: Scope | undefined): Promise<BoardStatus> {
  const projects = (await board.projects()).filter(({ key }) => !scope || key === scope.project);
  const replies = await Promise.all(projects.map(async ({ id, key }) => ({ key, ...(await board.workers(id)) })));
  const workers = replies.flatMap(({ key, workers }) =>
    workers.map((each) => ({ ...each, board: board.id, project: key })),
  );
  return {
    workers,
    pauses: replies
      .filter(({ automation }) => automation.paused)
      .map(({ key, automation }) => ({ kind: 'project', what: key, reason: automation.reason ?? null, until: null })),
    anomalies: workers
      .filter(({ status }) => status === 'offline')
      .map(({ name, project }) => ({
        code: 'worker_offline',
        id: name,
        text: `The worker ${name} of ${project} fell silent without signing off. Start it again, or remove it with vp board stop.`,
      })),
  };
}

async function silence(): Promise<never> {
  await once(AbortSignal.timeout(PATIENCE_SECONDS * 1000), 'abort');
  throw new Error(`it did not answer in ${PATIENCE_SECONDS}s.`);
}
