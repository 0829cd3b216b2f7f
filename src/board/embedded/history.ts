import { randomUUID } from 'node:crypto';
import type { Store } from '../../store/store.ts';
import type { Card, HistoryEvent } from '../records.ts';
import { insert, timestampAfter, withoutNulls } from './rows.ts';

/** The actor of whatever a command on this machine did. */
export const PERSON = 'user';

export function record(
  store: Store,
  card: Pick<Card, 'ideaId'>,
  event: Pick<HistoryEvent, 'kind' | 'actor' | 'message'>,
): void {
  const [previous] = readHistory(store, card, 1);
  insert(store, 'history', {
    ...event,
    id: randomUUID(),
    taskId: card.ideaId,
    createdAt: timestampAfter(previous?.createdAt),
  });
}

export function readHistory(store: Store, card: Pick<Card, 'ideaId'>, limit = -1): HistoryEvent[] {
  const sql =
    'SELECT id, kind, actor, message, createdAt FROM history WHERE taskId = ? ORDER BY createdAt DESC LIMIT ?';
  return store.all<HistoryEvent>(sql, card.ideaId, limit).map(withoutNulls);
}
