import { setMaxListeners } from 'node:events';
import { existsSync } from 'node:fs';
import { loadConfig } from '../../config/load.ts';
import type { Paths } from '../../config/paths.ts';
import { sweepRunApis } from '../../runs/api/folder.ts';
import { amendPost, hasWork, postOf, readPost } from '../../runs/daemon/post.ts';
import { settleOrphans } from '../../runs/records.ts';
import { withdrawOrphans } from '../../runs/requests/orphans.ts';
import { becomeOwner, socketOf } from '../../store/owners.ts';
import { Store } from '../../store/store.ts';
import type { WorkerEvent } from '../../worker/events.ts';
import type { Outcome } from '../../worker/outcome.ts';
import { createSites } from '../sites.ts';
import type { DaemonContext, Duty } from './context.ts';
import { Dispatcher } from './dispatcher.ts';
import { publishEnvironment } from './environment.ts';
import { FollowUps } from './follow-ups.ts';
import { startLink } from './link/start.ts';
import { takePost } from './take-post.ts';
import { startTriggers } from './triggers.ts';

export interface DaemonRequest {
  paths: Paths;
  onDemand: boolean;
  interrupt: AbortSignal;
  /** Called once a daemon will see the queue: this one, or one that was there already. */
  onReady(): void;
  emit(event: WorkerEvent): void;
}

export const STOPPED: Outcome = { kind: 'interrupted', reason: 'The daemon was stopped.' };

/** Serves the queue until it is stopped or, on demand, until nothing needs it. */
export async function runDaemon(request: DaemonRequest): Promise<void> {
  const { paths, onDemand, interrupt, emit } = request;
  const onNotice = (text: string): void => emit({ type: 'notice', text });
  const { config, notices } = loadConfig(paths);
  const store = new Store(paths.state);
  const owner = await becomeOwner(store);
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const stopped = new Promise((resolve) => stop.signal.addEventListener('abort', resolve));
  const duties: Duty[] = [];
  let started = false;

  const context: DaemonContext = {
    ...{ paths, config, store, owner, onDemand, emit },
    signal: stop.signal,
    sitesFor: (flags) =>
      createSites({
        flags,
        paths,
        store,
        owner: owner.id,
        forced: undefined,
        fallback: undefined,
        recycle: false,
        onNotice,
      }),
    dispatch: () => void (started && dispatcher.dispatch()),
    onRunEnded: (listener) => followUps.onRunEnded(listener),
    onRunChanged: (listener) => dispatcher.onChange(listener),
  };
  const followUps = new FollowUps(context);
  const dispatcher = new Dispatcher(context, followUps, mayGoOn);

  /** Asked before runs are started. The decision to leave is one transaction, so that no new work can slip past it. */
  function mayGoOn(live: number): boolean {
    const post = readPost(store);
    // Without its socket, as when the state folder was removed, it counts as dead to everyone else.
    if (post?.owner !== owner.id || post.stopping || !existsSync(socketOf(store, owner.id))) stop.abort(STOPPED);
    else if (onDemand && live === 0) {
      store.transaction(() => {
        if (!post.successor && (hasWork(store) || duties.some((duty) => duty.busy()))) return;
        amendPost(store, owner.id, { stopping: true });
        stop.abort(STOPPED);
      });
    }
    return !stop.signal.aborted;
  }

  try {
    if (!(await takePost(context, request))) return;
    onNotice(`The daemon is up, as process ${process.pid}.`);
    notices.forEach(onNotice);
    publishEnvironment(store, owner.id);
    interrupt.addEventListener('abort', () => stop.abort(STOPPED));
    if (interrupt.aborted) stop.abort(STOPPED);
    try {
      await Promise.all([settleOrphans(store), sweepRunApis(store, owner), withdrawOrphans(store)]);
      store.keepReserve();
      duties.push(startTriggers(context));
      duties.push(await startLink(context));
      started = true;
      request.onReady();
      dispatcher.start();
      await stopped;
    } finally {
      stop.abort(STOPPED);
      amendPost(store, owner.id, { stopping: true });
      await dispatcher.close();
      for (const duty of duties.reverse()) await duty.close();
      followUps.close();
      // With a successor the post stays, so that no command takes the gap for a daemon that was stopped.
      store.transaction(() => {
        const post = readPost(store);
        if (post?.owner === owner.id && !post.successor) postOf(store).forget();
      });
      onNotice('The daemon has stopped.');
    }
  } finally {
    owner.close();
    store.close();
  }
}
