import { timestamp } from '../../board/embedded/rows.ts';
import type { Store } from '../../store/store.ts';
import type { TriggerStatus } from '../../triggers/status.ts';
import { readEntries, seatsInJournal } from '../../worker/journal.ts';

/** Something that will not come right by itself, or that should not be. */
export interface Anomaly {
  code:
    | 'daemon_unavailable'
    | 'board_unreachable'
    | 'worker_offline'
    | 'report_undelivered'
    | 'run_owner_missing'
    | 'run_ownership_unknown'
    | 'workspace_conflict'
    | TriggerStatus['anomalies'][number]['code'];
  /** The run, worker, card or trigger that it is about. */
  id: string | null;
  text: string;
}

const DELIVERY_SECONDS = 60;

/** For when no daemon is running. */
export function daemonAnomalies({ queued, triggers }: { queued: boolean; triggers: boolean }): Anomaly[] {
  const stalled = [queued && 'queued runs wait', triggers && 'no schedule or watch fires'].filter(Boolean);
  const text = `No daemon is running, so ${stalled.join(' and ')}. Start one: vp daemon start`;
  return stalled.length > 0 ? [{ code: 'daemon_unavailable', id: null, text }] : [];
}

export function undelivered(store: Store): Anomaly[] {
  return seatsInJournal(store)
    .flatMap((seat) => readEntries(store, seat))
    .filter(({ ending }) => ending && ending.finishedAt < timestamp(-DELIVERY_SECONDS))
    .map(({ task: { key } }) => ({
      code: 'report_undelivered',
      id: key,
      text: `The ending of ${key} has not reached its board. Its worker delivers it once both are up.`,
    }));
}
