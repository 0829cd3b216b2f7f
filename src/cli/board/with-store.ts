import { findPaths } from '../../config/paths.ts';
import { ringServers } from '../../store/owners.ts';
import { Store } from '../../store/store.ts';

/** Runs a command that is about this machine's own board, whatever board the config names. */
export async function withStore(work: (store: Store) => void | Promise<void>): Promise<void> {
  const store = new Store(findPaths().state);
  try {
    await work(store);
    await ringServers(store);
  } finally {
    store.close();
  }
}
