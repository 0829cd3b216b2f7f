import { randomUUID } from 'node:crypto';
import type { Store } from '../../store/store.ts';
import type { Card, HistoryEvent } from '../records.ts';
import { insert, withoutNulls } from './rows.ts';

/** The actor of whatever no worker did. The embedded board has no accounts. */
export const PERSON = 'user';

export function record(
  store: Store,
  card: Pick<Card, 'ideaId'>,
  event: Pick<HistoryEvent, 'kind' | 'actor' | 'message'>,
): void {
  // Strictly after the previous event, even within one millisecond or when the clock steps back.
  const [previous] = readHistory(store, card, 1);
  const time = Math.max(Date.now(), previous ? Date.parse(previous.createdAt) + 1 : 0);
  insert(store, 'history', {
    ...event,
    id: randomUUID(),
    taskId: card.ideaId,
    createdAt: new Date(time).toISOString(),
  });
}

export function readHistory(store: Store, card: Pick<Card, 'ideaId'>, limit = -1): HistoryEvent[] {
  const sql =
    'SELECT id, kind, actor, message, createdAt FROM history WHERE taskId = ? ORDER BY createdAt DESC LIMIT ?';
  return store.all<HistoryEvent>(sql, card.ideaId, limit).map(withoutNulls);
}
