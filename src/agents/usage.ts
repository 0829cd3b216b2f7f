import type { Usage } from './agent.ts';

export const NO_USAGE: Usage = { inputTokens: 0, cachedTokens: 0, outputTokens: 0 };

export function addUsage(a: Usage, b: Usage): Usage {
  return combine(a, b, (x, y) => x + y);
}

/** What a running total has gained since `before`. */
export function usageSince(before: Usage, total: Usage): Usage {
  return combine(total, before, (x, y) => Math.max(0, x - y));
}

function combine(a: Usage, b: Usage, operation: (a: number, b: number) => number): Usage {
  const of = (key: keyof Usage): number => operation(a[key] ?? 0, b[key] ?? 0);
  return {
    inputTokens: of('inputTokens'),
    cachedTokens: of('cachedTokens'),
    outputTokens: of('outputTokens'),
    ...((a.costUsd ?? b.costUsd) !== undefined && { costUsd: of('costUsd') }),
  };
}
