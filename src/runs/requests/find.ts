import { BoardError } from '../../board/board.ts';
import { timestamp } from '../../board/embedded/rows.ts';
import type { Store } from '../../store/store.ts';
import { ANSWERABLE, type StoredRequest, selectRequests, shown } from './records.ts';

const SHORTEST_ID = 4;

export function isTaskKey(reference: string): boolean {
  return /^[a-z]{1,3}-\d+$/i.test(reference);
}

/**
 * A request by the start of its id, or by the key of a card on `board` whose run waits for an answer. A key never names
 * a permission, since another could have taken the place of the one that the person read.
 */
export function findRequest(
  store: Store,
  reference: string,
  { board, sees = () => true }: { board: string; sees?(request: StoredRequest): boolean },
): StoredRequest | undefined {
  const prefix = reference.toLowerCase();
  const found = isTaskKey(reference)
    ? selectRequests(
        store,
        `${ANSWERABLE} AND kind = 'question' AND board = ? AND taskKey = ?`,
        timestamp(),
        board,
        reference.toUpperCase(),
      )
    : prefix.length < SHORTEST_ID
      ? []
      : selectRequests(store, 'id >= ? AND id < ? ORDER BY id', prefix, `${prefix}~`);
  const seen = found.filter(sees);
  const ids = [...new Set(seen.map((request) => shown(request).id))];
  if (ids.length <= 1) return seen[0];
  throw new BoardError(
    'conflict',
    `"${reference}" could be any of ${ids.slice(0, 10).join(', ')}. Give one of those ids.`,
  );
}

export function noSuchRequest(reference: string): BoardError {
  const advice = isTaskKey(reference)
    ? "Give the request's own id, which `vp inbox` shows."
    : `\`vp inbox\` shows what waits, and ${SHORTEST_ID} characters of an id are enough.`;
  return new BoardError('not-found', `There is no request "${reference}". ${advice}`);
}
