import { appendFileSync, copyFileSync, statSync, truncateSync } from 'node:fs';

const MOST_BYTES = 5 * 2 ** 20;

/** Adds a line to a detached daemon's log. A full log is copied aside and emptied, since stderr points at it too. */
export function appendToLog(file: string, line: string): void {
  try {
    appendFileSync(file, line, { mode: 0o600 });
    if (statSync(file).size < MOST_BYTES) return;
    copyFileSync(file, `${file}.1`);
    truncateSync(file);
  } catch {
    // A full disk loses some of the log. It must not lose the runs.
  }
}
