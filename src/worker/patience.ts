import { backoff } from '../board/backoff.ts';
import { isBoardError } from '../board/board.ts';
import { Latch } from '../store/latch.ts';
import { formatDuration } from '../text/duration.ts';
import type { WorkerEvent } from './events.ts';

export interface Patience {
  /** How long to keep trying, from the first failure. */
  ms: number;
  stop: AbortSignal;
  /** How long to keep trying after a stop. */
  afterStopMs: number;
  emit(event: WorkerEvent): void;
}

/** Repeats `work` while the board is unavailable. `work` must first find out whether its last try went through. */
export async function persist<Result>(patience: Patience, work: () => Promise<Result>): Promise<Result> {
  const { stop, emit } = patience;
  let deadline = Number.POSITIVE_INFINITY;
  for (let failures = 0; ; failures++) {
    try {
      const result = await work();
      if (failures > 0) emit({ type: 'notice', text: 'The board answers again' });
      return result;
    } catch (error) {
      if (!isBoardError(error, 'unavailable')) throw error;
      const wait = Math.max(error.retryAfterMs ?? 0, backoff(failures));
      if (patience.afterStopMs === 0) stop.throwIfAborted();
      if (failures === 0) deadline = Date.now() + patience.ms;
      if (stop.aborted) deadline = Math.min(deadline, Date.now() + patience.afterStopMs);
      if (Date.now() + wait > deadline) throw error;
      const limit = Number.isFinite(deadline) ? ` for up to ${formatDuration(deadline - Date.now())}` : '';
      if (failures === 0) emit({ type: 'notice', text: `${error.message} Trying again${limit}.` });
      await new Latch().wait(wait, stop.aborted ? undefined : stop);
      if (patience.afterStopMs === 0) stop.throwIfAborted();
    }
  }
}
