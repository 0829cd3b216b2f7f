import { Latch } from '../store/latch.ts';
import { backoff } from './backoff.ts';
import type { Board, Served } from './board.ts';

const STEADY_MS = 5000;

/** Follows a served board's events across outages, until the follower's signal aborts. Never rejects. */
export async function keepFollowing(
  board: Board,
  project: string,
  follower: Parameters<Served['follow']>[1],
): Promise<void> {
  const { signal } = follower;
  for (let failures = 0; board.served && !signal.aborted; failures++) {
    const since = Date.now();
    try {
      if (!(await board.features()).extensions?.includes('events')) return;
      await board.served.follow(project, follower);
    } catch {
      // The follower's other requests meet the same outage or refusal, and report it.
    }
    if (Date.now() - since > STEADY_MS) failures = 0;
    await new Latch().wait(backoff(failures), signal);
  }
}
