import { openQuestion } from '../../board/conversation.ts';
import { timestamp } from '../../board/embedded/rows.ts';
import { selectCards } from '../../board/embedded/tasks.ts';
import type { Card } from '../../board/records.ts';
import { byUrgency, type InboxRequest, type Listing } from '../../board/requests.ts';
import type { Store } from '../../store/store.ts';
import { ANSWERABLE, type StoredRequest, selectRequests, shown } from './records.ts';

export interface Filter {
  /** Absent for every board. */
  board?: string;
  /** Their keys. Absent for all. */
  projects?: string[];
  limit: number;
}

const among = (column: string, list: string): string =>
  `(${list} IS NULL OR ${column} IN (SELECT value FROM json_each(${list})))`;

/** The open requests in this store. */
export function listRequests(store: Store, { board, projects, limit }: Filter): Listing {
  const where = `${ANSWERABLE} AND ${among('project', '?2')} AND (?3 IS NULL OR board = ?3)`;
  const values = [timestamp(), projects ? JSON.stringify(projects) : null, board ?? null];
  const order = `status != 'waiting', status != 'parked', iif(kind = 'notice', -rowid, rowid)`;
  const sql = `rowid IN (SELECT rowid FROM requests WHERE ${where} ORDER BY ${order} LIMIT ?4)`;
  return {
    items: selectRequests(store, sql, ...values, limit).map(shown),
    total: countOf(store, `requests WHERE ${where}`, values),
  };
}

/** The questions that block the embedded board's cards. */
export function listCardQuestions(store: Store, { projects, limit }: Filter): Listing {
  const from = `tasks t JOIN projects p ON p.id = t.projectId
    WHERE t.question NOT NULL AND t.cardId NOT NULL AND t.archivedAt IS NULL AND ${among('p.key', '?1')}`;
  const keys = projects ? JSON.stringify(projects) : null;
  const ids = store.all<{ id: string }>(`SELECT t.id FROM ${from} ORDER BY t.blockedAt LIMIT ?2`, keys, limit);
  const cards = selectCards(store, 't.id IN (SELECT value FROM json_each(?))', JSON.stringify(ids.map(({ id }) => id)));
  return { items: questionsOf(store, 'embedded', cards), total: countOf(store, from, [keys]) };
}

/** A card is the authority on its question, however that was asked. Our record of it adds the id and the choices. */
export function questionsOf(store: Store, board: string, cards: (Card & { blockedAt?: string })[]): InboxRequest[] {
  return cards.flatMap((card) => {
    const text = openQuestion(card);
    if (!text) return [];
    const [known] = selectRequests(
      store,
      'board = ? AND taskKey = ? AND kind = ? ORDER BY rowid DESC LIMIT 1',
      board,
      card.key,
      'question',
    );
    if (known && ['waiting', 'parked'].includes(known.status) && isQuestionOf(card, known))
      return { ...shown(known), status: 'parked', expiresAt: undefined, aliveUntil: undefined };
    const about = {
      project: card.key.replace(/-\d+$/, ''),
      taskKey: card.key,
      createdAt: card.blockedAt ?? card.updatedAt,
    };
    return { id: card.key, kind: 'question', status: 'parked', text, choices: [], ...about };
  });
}

export function isQuestionOf(card: Card, { text }: StoredRequest): boolean {
  return openQuestion(card)?.startsWith(text) ?? false;
}

/** Of a request that several have, the last one's version is kept. */
export function merge(listings: Listing[], limit: number): Listing {
  const all = listings.flatMap(({ items }) => items);
  const items = [...new Map(all.map((request) => [request.id, request])).values()];
  const total = listings.reduce((sum, listing) => sum + listing.total, items.length - all.length);
  return { items: items.sort(byUrgency).slice(0, limit), total };
}

function countOf(store: Store, from: string, values: (string | null)[]): number {
  return store.get<{ total: number }>(`SELECT count(*) AS total FROM ${from}`, ...values)?.total ?? 0;
}
