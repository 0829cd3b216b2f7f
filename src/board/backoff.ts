const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 10_000;

// The jitter keeps many workers from returning to a recovering board together.
export function backoff(failures: number): number {
  return Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** failures) * (0.5 + Math.random() / 2);
}
