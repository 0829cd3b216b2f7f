import { cleanNote } from '../../board/clean.ts';
import { REQUEST_LIMITS } from '../../board/requests.ts';
import { ringAll, ringServers } from '../../store/owners.ts';
import type { Store } from '../../store/store.ts';
import type { Scope } from '../scope.ts';
import { fileRequest, type NewRequest, readRequest, type StoredRequest } from './records.ts';

export interface Notice {
  scope: Scope;
  /** Scrubbed of secrets already. */
  text: string;
  /** A second notice with this key adds nothing, even once the first is dismissed. */
  dedupeKey?: string;
  runId?: string;
}

/** Leaves a notice in the inbox. It joins the caller's transaction. */
export function postNotice(store: Store, notice: Notice): void {
  leave(store, { ...notice, kind: 'notice', status: 'unread' });
}

/** Leaves the question that a session's turn ended with. Its answer resumes the session. */
export function parkQuestion(
  store: Store,
  question: Notice & { runId: string; sessionId: string },
): StoredRequest | undefined {
  const id = leave(store, { ...question, kind: 'question', status: 'parked' });
  return id === undefined ? undefined : readRequest(store, id);
}

function leave(
  store: Store,
  { scope, text, ...about }: Notice & Pick<NewRequest, 'kind' | 'status'>,
): string | undefined {
  const cleaned = cleanNote(text, REQUEST_LIMITS.text);
  if (!cleaned) return undefined;
  const id = fileRequest(store, { ...scope, ...about, text: cleaned, choices: [] });
  // Once the caller's transaction is over. A daemon passes it on to a served board.
  queueMicrotask(() => void (scope.board === 'embedded' ? ringServers : ringAll)(store).catch(() => {}));
  return id;
}
