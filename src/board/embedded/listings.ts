// The API's filtered lists, over any number of projects.
import type { SqlValue, Store } from '../../store/store.ts';
import { BoardError } from '../board.ts';
import type { Card, Column, Task } from '../records.ts';
import { type Place, selectPlaces, selectTasks, selectWholeCards } from './tasks.ts';

export interface Filter {
  projectIds: string[];
  assignee?: string[];
  /** Or-ed with `assignee`. */
  unassigned?: boolean;
  updatedSince?: string;
}

/** SQL with its values, or nothing for a filter that was not given. */
type Condition = [string, ...SqlValue[]] | false;

const AMONG = 'IN (SELECT value FROM json_each(?))';

/** Last updated first. */
export function pageOfTasks(
  store: Store,
  { status, limit, cursor, ...filter }: Filter & { status?: string[]; limit?: number; cursor?: string },
): { items: Task[]; nextCursor?: string } {
  const [sql, ...values] = where(filter, 'updatedAt', [
    status !== undefined && [`t.status ${AMONG}`, JSON.stringify(status)],
    cursor !== undefined && ['(t.updatedAt, t.id) < (?, ?)', ...readCursor(cursor)],
  ]);
  // Without the plus, SQLite would read the whole project in order rather than one name's few tasks.
  const order = `ORDER BY ${filter.assignee && !filter.unassigned ? '+' : ''}t.updatedAt DESC, t.id DESC`;
  const items = selectTasks(store, `${sql} ${order} LIMIT ?`, ...values, limit ?? -1);
  const last = items.length === limit ? items.at(-1) : undefined;
  return { items, nextCursor: last && Buffer.from(`${last.updatedAt} ${last.id}`).toString('base64url') };
}

/** Last updated first. */
export function cardsOnBoard(store: Store, { column, ...filter }: Filter & { column?: Column }): Card[] {
  const [sql, ...values] = where(filter, 'cardUpdatedAt', [
    ['t.cardId NOT NULL AND t.archivedAt IS NULL'],
    column !== undefined && ['t."column" = ?', column],
  ]);
  return selectWholeCards(store, sql, ...values).sort(
    (a, b) => Number(a.updatedAt < b.updatedAt) - Number(a.updatedAt > b.updatedAt),
  );
}

export function workOrder(store: Store, projectIds: string[]): (Place & { position: number })[] {
  const places = selectPlaces(store, `p.id ${AMONG} ORDER BY t.wave, p.key, t.taskNumber`, JSON.stringify(projectIds));
  return places.map((place, index) => Object.assign(place, { position: index + 1 }));
}

function where(filter: Filter, updated: string, more: Condition[]): [string, ...SqlValue[]] {
  const { projectIds, assignee, unassigned, updatedSince } = filter;
  const people = [assignee && `t.assignee ${AMONG}`, unassigned && 't.assignee IS NULL'].filter(Boolean);
  const conditions: Condition[] = [
    projectIds.length === 1 ? ['p.id = ?', ...projectIds] : [`p.id ${AMONG}`, JSON.stringify(projectIds)],
    people.length > 0 && [`(${people.join(' OR ')})`, ...(assignee ? [JSON.stringify(assignee)] : [])],
    updatedSince !== undefined && [`t.${updated} > ?`, updatedSince],
    ...more,
  ];
  const given = conditions.filter((condition) => condition !== false);
  return [given.map(([sql]) => sql).join(' AND '), ...given.flatMap(([, ...values]) => values)];
}

function readCursor(cursor: string): string[] {
  const text = Buffer.from(cursor, 'base64url').toString();
  if (/^\d{4}-\S+Z [\da-f-]{36}$/.test(text)) return text.split(' ');
  throw new BoardError('invalid', 'The cursor is not one that this board gave out. Start again without it.');
}
