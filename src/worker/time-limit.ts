import { formatDuration } from '../text/duration.ts';

/** Gives `work` a signal that follows `stop`, and aborts with a timed-out Outcome after `ms`, which may be Infinity. */
export async function withTimeLimit<Result>(
  stop: AbortSignal,
  ms: number,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const limit = new AbortController();
  const timeUp = (): void =>
    limit.abort({ kind: 'timed-out', reason: `The time limit of ${formatDuration(ms)} was reached.` });
  const deadline = Number.isFinite(ms) ? setTimeout(timeUp, ms) : undefined;
  try {
    return await work(AbortSignal.any([stop, limit.signal]));
  } finally {
    clearTimeout(deadline);
  }
}
