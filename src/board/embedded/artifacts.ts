// What a worker on this store tells a server of it. Nothing is copied: the server reads the log and the repository.
import { randomUUID } from 'node:crypto';
import type { DiffSource } from '../../git/diff.ts';
import { type Memory, memory } from '../../store/memory.ts';
import type { Store } from '../../store/store.ts';
import { timestamp } from './rows.ts';
import { readCard } from './tasks.ts';

export function linkRun(store: Store, task: string, runId: string): void {
  const sql = `INSERT INTO artifacts (id, taskId, name, runId, kind, title, status, startedAt, updatedAt)
    SELECT ?, ?, id, id, kind, title, status, startedAt, ? FROM runs WHERE id = ?`;
  store.run(sql, randomUUID(), readCard(store, task).ideaId, timestamp(), runId);
}

/** No request can write this, so a card's own fields never choose which repository a server reads. */
export function localDiff(store: Store, taskId: string): Memory<DiffSource> {
  return memory(store, 'diff', taskId);
}
