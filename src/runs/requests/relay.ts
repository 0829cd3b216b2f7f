// A request lives on the machine of its run. A served board has a copy, where a person may decide it first.
import { hostname } from 'node:os';
import { backoff } from '../../board/backoff.ts';
import type { Board } from '../../board/board.ts';
import { keepFollowing } from '../../board/keep-following.ts';
import { type Filing, type RemoteInbox, remoteInbox } from '../../board/remote/requests.ts';
import { type InboxRequest, isOpen } from '../../board/requests.ts';
import { Latch } from '../../store/latch.ts';
import type { Store } from '../../store/store.ts';
import { readRequest, type StoredRequest } from './records.ts';

/** How long a served board believes in a waiting run that it has not heard from. */
export const ALIVE_SECONDS = 30;

const RENEW_MS = (ALIVE_SECONDS * 1000) / 3;
const PATIENCE_MS = 2000;

export interface Relay {
  /** Settles after the first try, or a moment. */
  filed: Promise<void>;
  /** Tells the board the request's last status, if the board answers in a moment. */
  close(): Promise<void>;
}

/** Keeps a waiting request on the board, across outages. `onDecided` is given the board's copy. */
export function startRelay(
  { store, board }: { store: Store; board: Board },
  { id, project }: StoredRequest,
  listener: { onDecided(copy: InboxRequest): void; onRefused(error: unknown): void },
): Relay {
  const ending = new AbortController();
  const { signal } = ending;
  const [due, tried, over] = [new Latch(), new Latch(), new Latch()];
  const onChange = ({ kind }: { kind: string }): void => void (kind === 'inbox' && due.set());
  let isFollowing = false;
  void relay().finally(over.set);
  return {
    filed: tried.wait(PATIENCE_MS),
    close() {
      ending.abort();
      return over.wait(PATIENCE_MS);
    },
  };

  async function relay(): Promise<void> {
    for (let failures = 0, isLast = false; !isLast; ) {
      isLast = signal.aborted;
      try {
        const inbox = await remoteInbox(board);
        const request = readRequest(store, id);
        if (!inbox || !request) return tried.set();
        if (!isFollowing) void keepFollowing(board, project, { worker: id, onOpen: due.set, onChange, signal });
        isFollowing = true;
        const copy = await exchange(store, inbox, request);
        if (isDecided(copy)) listener.onDecided(copy);
        failures = 0;
      } catch (error) {
        if (failures++ === 0 && !isLast) listener.onRefused(error);
      }
      tried.set();
      await due.wait(failures > 0 ? backoff(failures) : RENEW_MS, signal);
    }
  }
}

/** Tells the board how a request stands here, and returns how it stands there. */
export async function exchange(store: Store, inbox: RemoteInbox, request: StoredRequest): Promise<InboxRequest> {
  const { id, kind, text, choices, tool, taskKey, runId, expiresAt } = request;
  const status = (isOpen(request) || request.status === 'expired' ? request.status : 'withdrawn') as Filing['status'];
  const secondsLeft = expiresAt ? Math.max(Math.round((Date.parse(expiresAt) - Date.now()) / 1000), 0) : undefined;
  const about = { kind, text, choices, tool, taskKey, runId, machine: hostname() };
  const copy = await inbox.file(id, { ...about, projectId: request.project, status, secondsLeft });
  if (request.told !== request.status) store.run('UPDATE requests SET told = ? WHERE id = ?', request.status, id);
  return copy;
}

export function isDecided({ status }: InboxRequest): boolean {
  return ['answered', 'allowed', 'denied', 'dismissed'].includes(status);
}
