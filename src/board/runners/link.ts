// A daemon's side of the console. It tells all that the board may not know yet, and gets all that is still to do, so
// any exchange can be lost or repeated.
import { createHash } from 'node:crypto';
import type { Order } from './orders.ts';
import type { Machine, MachineRun } from './records.ts';

export const TOO_LATE = 'The machine did not take the order within a minute. Nothing was done.';

/** The board has the prompt of a run that it ordered. */
export type RunReport = Pick<MachineRun, 'id' | 'status'> &
  Partial<Omit<MachineRun, 'projectId' | 'machine' | 'machineId' | 'orderedBy' | 'cancelRequestedAt'>>;

export interface ActionResult {
  id: string;
  ok: boolean;
  text: string;
}

export interface Report extends Pick<Machine, 'name' | 'agents' | 'workspaces' | 'sessions'> {
  /** The machine's secret, without which no other holder of a token can speak as it. */
  key: string;
  runs: RunReport[];
  results: ActionResult[];
  leaving?: boolean;
}

export interface Reply {
  /** Each comes again until it is reported on. */
  orders: Order[];
  /** The ids of actions among them that it is too late to begin. */
  overdue: string[];
  /** The runs that the board takes to be live there, but for a local queue. One not yet reported on has no `runId`. */
  live: { id: string; runId?: string; cancel: boolean }[];
}

/** A stretch of a transcript between two cursors. */
export interface Piece {
  key: string;
  from: string;
  to: string;
  text: string;
}

export interface Exchange {
  sync(projectId: string, report: Report): Promise<Reply>;
  /** Returns the cursor that the board has reached. A board on the same store reads the transcript itself. */
  upload?(run: string, piece: Piece): Promise<string>;
}

export function machineIdOf(key: string): string {
  return createHash('sha256').update(key).digest('hex').slice(0, 32);
}
