import type { Session } from '../../runs/sessions/records.ts';
import type { Store } from '../../store/store.ts';

export const SESSION_HELP = "the start of a session's id";

export interface Summary extends Session {
  state: 'running' | 'queued' | 'idle';
  /** How many messages wait for it. */
  queued: number;
}

export function summarize(store: Store, session: Session): Summary {
  const sql = `SELECT COUNT(*) FILTER (WHERE status = 'running') AS live, COUNT(*) FILTER (WHERE status = 'queued') AS queued
    FROM runs WHERE sessionId = ? AND finishedAt IS NULL`;
  const { live = 0, queued = 0 } = store.get<{ live: number; queued: number }>(sql, session.id) ?? {};
  return { ...session, state: live > 0 ? 'running' : queued > 0 ? 'queued' : 'idle', queued };
}
