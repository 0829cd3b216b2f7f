export interface TimeLimit {
  /** Stops the clock until the returned function is called. It runs again once every hold has ended. */
  hold(): () => void;
  clear(): void;
}

/** Calls `onTimeUp` once the clock has run for `ms`, which may be Infinity. */
export function timeLimit(ms: number, onTimeUp: () => void): TimeLimit {
  const holds = new Set<object>();
  let left = ms;
  let since = 0;
  let timer: NodeJS.Timeout | undefined;
  start();
  return { hold, clear };

  function start(): void {
    since = performance.now();
    if (Number.isFinite(left)) timer = setTimeout(expire, Math.max(left, 0));
  }

  function expire(): void {
    clear();
    onTimeUp();
  }

  function clear(): void {
    clearTimeout(timer);
    left = Number.POSITIVE_INFINITY;
  }

  function hold(): () => void {
    const token = {};
    if (holds.add(token).size === 1) {
      clearTimeout(timer);
      left -= performance.now() - since;
    }
    return () => {
      if (holds.delete(token) && holds.size === 0) start();
    };
  }
}
