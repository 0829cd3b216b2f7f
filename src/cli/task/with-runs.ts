import { findPaths, type Paths } from '../../config/paths.ts';
import { UserError } from '../../errors.ts';
import { type Caller, callerOf } from '../../runs/caller.ts';
import { hasWork, liveDaemon, readPost } from '../../runs/daemon/post.ts';
import { wakeDaemon } from '../../runs/daemon/wake.ts';
import type { Following } from '../../runs/follow.ts';
import { settleOrphans } from '../../runs/records.ts';
import { Store } from '../../store/store.ts';
import { warn } from '../output.ts';

export const RUN_HELP = "the start of a run's id, or a task's key for its newest run";
export const NO_DAEMON = 'No daemon is running, so queued runs wait. Start one: vp daemon start';

const MOST_REVIVALS = 10;

export interface Asker {
  paths: Paths;
  store: Store;
  caller: Caller | undefined;
}

/** Opens the store, with the runs of dead owners no longer shown as running. */
export async function withRuns(use: (store: Store, asker: Asker) => unknown): Promise<void> {
  const paths = findPaths();
  const store = new Store(paths.state);
  try {
    await settleOrphans(store);
    await use(store, { paths, store, caller: callerOf(store) });
  } finally {
    store.close();
  }
}

/** For a command that waits on a queued run: a daemon that died is replaced, and one that was stopped is not. */
export function attending({ paths, store }: Asker, signal?: AbortSignal): Following {
  let revivals = 0;
  return {
    signal,
    onWaiting: (reason) => warn(`It is waiting: ${reason}.`),
    async onUnattended() {
      if (!readPost(store) || ++revivals > MOST_REVIVALS) throw new UserError(NO_DAEMON);
      await wakeDaemon(paths, store);
    },
  };
}

export async function lacksDaemon(store: Store): Promise<boolean> {
  return hasWork(store) && !(await liveDaemon(store));
}
