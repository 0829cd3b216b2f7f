import type { Config } from '../config/config.ts';
import { memory } from '../store/memory.ts';
import type { Store } from '../store/store.ts';
import { removeRuns } from './records.ts';
import { expireSessions } from './sessions/expiry.ts';

const DAY_MS = 86_400_000;
const CHECK_EVERY_MS = 3_600_000;

/** What was last used before this moment is too old to keep. */
export function oldestKept({ keepDays }: Config['logs']): Date {
  return new Date(Date.now() - keepDays * DAY_MS);
}

/** The finished runs that are too old, or that no longer fit beside the newer ones. */
export function expiredRunIds(store: Store, logs: Config['logs']): string[] {
  const sql = `SELECT id FROM (SELECT id, owed, finishedAt, SUM(logBytes) OVER (ORDER BY rowid DESC) AS total FROM runs)
    WHERE finishedAt NOT NULL AND NOT owed AND (finishedAt < ? OR total > ?)`;
  const oldest = oldestKept(logs).toISOString();
  return store.all<{ id: string }>(sql, oldest, logs.totalMegabytes * 2 ** 20).map(({ id }) => id);
}

/** Expires old runs hourly, and sooner once a tenth of the allowance has been written. */
export function expireRunsIfDue(store: Store, logs: Config['logs']): void {
  const checked = memory<{ at: number; row: number }>(store, 'runs-expired');
  const { at, row } = checked.read() ?? { at: 0, row: 0 };
  const since = 'SELECT TOTAL(logBytes) AS bytes FROM runs WHERE rowid > ?';
  const written = store.get<{ bytes: number }>(since, row)?.bytes ?? 0;
  if (Date.now() - at < CHECK_EVERY_MS && written < (logs.totalMegabytes * 2 ** 20) / 10) return;
  removeRuns(store, expiredRunIds(store, logs));
  expireSessions(store, oldestKept(logs));
  checked.write({ at: Date.now(), row: store.get<{ row: number }>('SELECT MAX(rowid) AS row FROM runs')?.row ?? 0 });
}
