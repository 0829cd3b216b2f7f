import { type Board, isBoardError } from '../../board/board.ts';
import { remoteInbox } from '../../board/remote/requests.ts';
import { MOST_LISTED } from '../../board/requests.ts';
import type { Store } from '../../store/store.ts';
import { closeRequest, selectRequests } from './records.ts';
import { exchange, isDecided } from './relay.ts';
import { resumeSession } from './resume.ts';

/**
 * Brings a served board and this store into agreement on the requests that no run waits for: notices, and the questions
 * of parked sessions. Says whether an answer has queued a run. Rejects when the board is away.
 */
export async function syncInbox(store: Store, board: Board): Promise<boolean> {
  const where = `board = ? AND status != 'waiting' AND (closedAt IS NULL OR (told != status AND told IN ('parked', 'unread')))`;
  const requests = board.served ? selectRequests(store, where, board.id) : [];
  const inbox = requests.length > 0 && (await remoteInbox(board));
  if (!inbox) return false;
  const stillOpen = new Set((await inbox.list({ limit: MOST_LISTED })).items.map(({ id }) => id));
  let hasQueued = false;
  for (const request of requests.filter(({ id, told, status }) => told !== status || !stillOpen.has(id))) {
    // One that the board refuses, as for a project that the token does not cover, stays in this machine's inbox.
    const copy = await exchange(store, inbox, request).catch((error: unknown) => {
      if (!isBoardError(error, 'invalid', 'forbidden', 'not-found', 'conflict')) throw error;
    });
    store.transaction(() => {
      if (!copy || !isDecided(copy) || !closeRequest(store, request.id, copy) || copy.answer === undefined) return;
      hasQueued = resumeSession(store, request, copy.answer) === 'session';
    });
  }
  return hasQueued;
}
