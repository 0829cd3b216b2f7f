import type { SqlValue, Store } from '../store/store.ts';
import { RUN_FIELDS, type Run, SHOWN_TO_AGENTS } from './records.ts';

export interface RunFilter {
  limit: number;
  /** Only what agents may see. */
  forAgent?: boolean;
  board?: string;
  project?: string;
  agent?: string;
  kind?: Run['kind'];
  status?: Run['status'];
  sessionId?: string;
  /** The runs of this session or run, and those that they delegated. */
  around?: { sessionId: string | null; runId: string };
  parentRunId?: string;
  triggerId?: string;
  /** An ISO time. */
  since?: string;
  /** Part of its title, message or result. */
  text?: string;
}

const CONDITIONS = {
  board: 'board = $',
  project: 'project = $',
  agent: "kind = 'agent' AND title = $",
  kind: 'kind = $',
  status: 'status = $',
  sessionId: 'sessionId = $',
  parentRunId: 'parentRunId = $',
  triggerId: 'triggerId = $',
  since: 'createdAt >= $',
  text: `(instr(lower(title || ' ' || COALESCE(detail, '')), lower($))
    OR EXISTS (SELECT 1 FROM messages WHERE runId = runs.id AND instr(lower(message), lower($))))`,
};

/** Newest first. A watch's waiters are left out unless they are asked for. */
export function listRuns(store: Store, filter: RunFilter): Run[] {
  const values: SqlValue[] = [];
  const bind = (value: SqlValue): string => `?${values.push(value)}`;
  const where = Object.entries(CONDITIONS).flatMap(([name, condition]) => {
    const value = filter[name as keyof typeof CONDITIONS];
    return value === undefined ? [] : condition.replaceAll('$', bind(value));
  });
  if (filter.forAgent) where.push(SHOWN_TO_AGENTS);
  if (filter.kind === undefined && filter.triggerId === undefined) where.push("kind != 'waiter'");
  if (filter.status === 'queued' || filter.status === 'running')
    where.push('rowid IN (SELECT rowid FROM runs WHERE finishedAt IS NULL)');
  if (filter.around) {
    const own = `SELECT id FROM runs WHERE sessionId = ${bind(filter.around.sessionId)} OR id = ${bind(filter.around.runId)}`;
    where.push(`(id IN (${own}) OR parentRunId IN (${own}))`);
  }
  const sql = `SELECT ${RUN_FIELDS} FROM runs WHERE ${where.join(' AND ')} ORDER BY rowid DESC LIMIT ${bind(filter.limit)}`;
  return store.all<Run>(sql, ...values);
}

/** The start of a queued run's message. */
export function previewOf(store: Store, id: string): string {
  return (
    store.get<{ text: string }>('SELECT substr(message, 1, 400) AS text FROM messages WHERE runId = ?', id)?.text ?? ''
  );
}

/** The messages that wait for a turn of the session, next first. */
export function queueOf(store: Store, sessionId: string): Run[] {
  const sql = `SELECT ${RUN_FIELDS} FROM runs WHERE sessionId = ? AND status = 'queued' ORDER BY rowid`;
  return store.all<Run>(sql, sessionId);
}
