import { type TimeLimit, timeLimit } from '../runs/time-limit.ts';
import { formatDuration } from '../text/duration.ts';

/** Gives `work` a signal that follows `stop`, and aborts with a timed-out Outcome after `ms`, which may be Infinity. */
export async function withTimeLimit<Result>(
  stop: AbortSignal,
  ms: number,
  work: (signal: AbortSignal, hold: TimeLimit['hold']) => Promise<Result>,
): Promise<Result> {
  const limit = new AbortController();
  const clock = timeLimit(ms, () =>
    limit.abort({ kind: 'timed-out', reason: `The time limit of ${formatDuration(ms)} was reached.` }),
  );
  try {
    return await work(AbortSignal.any([stop, limit.signal]), clock.hold);
  } finally {
    clock.clear();
  }
}
