import { findPaths } from '../../config/paths.ts';
import { settleOrphans } from '../../runs/records.ts';
import { Store } from '../../store/store.ts';

export const RUN_HELP = "the start of a run's id, or a task's key for its newest run";

/** Opens the store, with the runs of dead workers no longer shown as running. */
export async function withRuns(use: (store: Store) => unknown): Promise<void> {
  const store = new Store(findPaths().state);
  try {
    await settleOrphans(store);
    await use(store);
  } finally {
    store.close();
  }
}
