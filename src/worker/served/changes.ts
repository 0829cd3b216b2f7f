import type { Change } from '../../board/board.ts';
import { Latch } from '../../store/latch.ts';
import { backoff } from '../patience.ts';
import type { Shift } from '../shift.ts';

const STEADY_MS = 5000;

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
  const { signal } = ending;
  void keepFollowing();
  return () => ending.abort();

  async function keepFollowing(): Promise<void> {
    for (let failures = 0; board.served && !signal.aborted; failures++) {
      const since = Date.now();
      try {
        if (!(await board.features()).extensions?.includes('events')) return;
        await board.served.follow(project.id, { worker: name, onOpen: alertBoth, onChange, signal });
      } catch {
        // Claims and heartbeats meet the same outage or refusal, and report it.
      }
      if (Date.now() - since > STEADY_MS) failures = 0;
      await new Latch().wait(backoff(failures), signal);
    }
  }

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
