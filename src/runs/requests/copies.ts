// A served board's side of the relay.
import { BoardError } from '../../board/board.ts';
import { timestamp } from '../../board/embedded/rows.ts';
import type { Filing } from '../../board/remote/requests.ts';
import type { Store } from '../../store/store.ts';
import { closeRequest, copyId, fileRequest, parkRequest, readRequest, type StoredRequest } from './records.ts';
import { ALIVE_SECONDS } from './relay.ts';
import { applyRules } from './rules.ts';

const MOST_OPEN = 1000;

/** Files the copy of another machine's request, or follows its status. What a copy says never changes. */
export function keepCopy(
  store: Store,
  original: string,
  filing: Omit<Filing, 'projectId'> & { project: string; filedBy: string },
): StoredRequest {
  const { status, secondsLeft, ...about } = filing;
  const { project, filedBy, kind } = about;
  const id = copyId(original);
  const known = readRequest(store, id);
  if (known && (known.filedBy !== filedBy || known.project !== project || known.kind !== kind))
    throw new BoardError('conflict', `The id ${original} is another request's. Choose a new one.`);
  if (!known) {
    requireRoom(store, project, filedBy);
    const expiresAt = secondsLeft === undefined ? undefined : timestamp(secondsLeft);
    const times = kind === 'notice' ? { status: 'unread' as const } : { status: 'waiting' as const, expiresAt };
    fileRequest(store, { ...about, ...times, id, board: 'embedded', repository: '' });
  }
  if (status === 'parked') parkRequest(store, id);
  else if (status === 'expired' || status === 'withdrawn') closeRequest(store, id, { status });
  store.run(`UPDATE requests SET aliveUntil = ? WHERE id = ? AND status = 'waiting'`, timestamp(ALIVE_SECONDS), id);
  applyRules(store, readRequest(store, id) as StoredRequest);
  return readRequest(store, id) as StoredRequest;
}

function requireRoom(store: Store, project: string, filedBy: string): void {
  const sql = `SELECT 1 FROM requests WHERE closedAt IS NULL AND project = ? AND filedBy = ? LIMIT 1 OFFSET ?`;
  if (!store.get(sql, project, filedBy, MOST_OPEN - 1)) return;
  throw new BoardError('conflict', `${filedBy} has ${MOST_OPEN} open requests in ${project}. Answer or dismiss some.`);
}
