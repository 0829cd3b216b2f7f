import { UserError } from '../errors.ts';
import type { Store } from '../store/store.ts';
import type { Scope } from './scope.ts';

/** The run whose agent typed this command in its sandbox. */
export interface Caller {
  runId: string;
  sessionId: string | null;
  scope: Scope;
}

/** Undefined for a person. An owner sets `VP_CALLER` when it carries a command out for a run. */
export function callerOf(store: Store): Caller | undefined {
  const runId = process.env.VP_CALLER;
  if (runId === undefined) return undefined;
  const sql = `SELECT sessionId, board, project, repository FROM runs
    WHERE id = ? AND finishedAt IS NULL AND project NOT NULL`;
  const row = store.get<Scope & Pick<Caller, 'sessionId'>>(sql, runId);
  if (!row) throw new UserError('This run has ended or belongs to no project, so it cannot use vp.');
  const { sessionId, ...scope } = row;
  return { runId, sessionId, scope };
}
