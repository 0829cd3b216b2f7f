import { cleanNote } from '../../board/clean.ts';
import { REQUEST_LIMITS } from '../../board/requests.ts';
import { ringAll, ringServers } from '../../store/owners.ts';
import type { Store } from '../../store/store.ts';
import type { Scope } from '../scope.ts';
import { fileRequest } from './records.ts';

export interface Notice {
  scope: Scope;
  /** Scrubbed of secrets already. */
  text: string;
  /** A second notice with this key adds nothing, even once the first is dismissed. */
  dedupeKey?: string;
  runId?: string;
}

/** Leaves a notice in the inbox. It joins the caller's transaction. */
export function postNotice(store: Store, { scope, text, ...about }: Notice): void {
  const cleaned = cleanNote(text, REQUEST_LIMITS.text);
  if (!cleaned) return;
  fileRequest(store, { ...scope, ...about, kind: 'notice', status: 'unread', text: cleaned, choices: [] });
  // Once that transaction is over. A daemon passes the notice on to a served board.
  queueMicrotask(() => void (scope.board === 'embedded' ? ringServers : ringAll)(store).catch(() => {}));
}
