import type { Change } from '../../board/board.ts';
import { keepFollowing } from '../../board/keep-following.ts';
import type { Shift } from '../shift.ts';

export interface Alerts {
  /** There may be something to take. */
  wake(): void;
  /** There may be something to obey. */
  beat(): void;
}

/**
 * Follows a served board's events, until the returned function is called. They only bring the next claim or heartbeat
 * forward, so while the stream is down the worker is slower and no less right.
 */
export function followChanges(shift: Shift, { wake, beat }: Alerts): () => void {
  const { board, project, name } = shift;
  const ending = new AbortController();
  void keepFollowing(board, project.id, { worker: name, onOpen: alertBoth, onChange, signal: ending.signal });
  return () => ending.abort();

  function onChange({ kind, worker, offers }: Change): void {
    if (offers?.some((offer) => offer === 'accept' || offer === shift.options.mode)) wake();
    if (kind !== 'controls') return;
    if (worker === undefined) alertBoth();
    else beat();
  }

  function alertBoth(): void {
    wake();
    beat();
  }
}
