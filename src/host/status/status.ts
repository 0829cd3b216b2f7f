import type { InboxRequest } from '../../board/requests.ts';
import type { Config } from '../../config/config.ts';
import { liveDaemon, type Post } from '../../runs/daemon/post.ts';
import type { Run } from '../../runs/records.ts';
import { listCardQuestions, listRequests, merge } from '../../runs/requests/listing.ts';
import { withdrawOrphans } from '../../runs/requests/orphans.ts';
import type { Scope } from '../../runs/scope.ts';
import type { Store } from '../../store/store.ts';
import { type Brief, triggerStatus } from '../../triggers/status.ts';
import { storedPauses } from '../../worker/pauses.ts';
import { type Anomaly, daemonAnomalies, undelivered } from './anomalies.ts';
import { type PauseBrief, readBoards, type WorkerBrief } from './boards.ts';
import { readRuns } from './runs.ts';

/** The most entries that a list of the status holds. */
export const MOST = 100;

interface Lists {
  runs: Run[];
  workers: WorkerBrief[];
  pauses: PauseBrief[];
  requests: InboxRequest[];
  watches: Brief[];
  schedules: Brief[];
  anomalies: Anomaly[];
}

export interface Status extends Lists {
  /** The one project that an agent is shown. */
  project: string | null;
  daemon: Pick<Post, 'pid' | 'startedAt' | 'onDemand' | 'stopping'> | null;
  /** The lists that were cut. */
  truncated: (keyof Lists)[];
}

/** What is going on now on this machine and its board: all of it, or one project's part. */
export async function readStatus(store: Store, board: Config['board'], scope: Scope | undefined): Promise<Status> {
  const [post, runs, boards] = await Promise.all([
    liveDaemon(store),
    readRuns(store, scope, MOST + 1),
    readBoards(store, board, scope),
    withdrawOrphans(store),
  ]);
  const triggers = triggerStatus(store, scope);
  const { watches, schedules } = triggers;
  const waiting = { queued: runs.queued, triggers: watches.length + schedules.length > 0 };
  const lists: Lists = {
    runs: runs.live,
    workers: boards.workers,
    // The reason for a stored pause may tell of any project.
    pauses: [...boards.pauses, ...(scope ? [] : machinePauses(store))],
    requests: openRequests(store, scope),
    watches,
    schedules,
    anomalies: [
      ...(post ? [] : daemonAnomalies(waiting)),
      ...boards.anomalies,
      ...(scope ? [] : undelivered(store)),
      ...runs.anomalies,
      // With no daemon every trigger is overdue, and that has been said once.
      ...triggers.anomalies.filter(({ code }) => post || code !== 'trigger_overdue'),
    ],
  };
  const cut: Partial<Record<keyof Lists, boolean>> = triggers.truncated;
  const names = Object.keys(lists) as (keyof Lists)[];
  const truncated = names.filter((name) => cut[name] || lists[name].length > MOST);
  for (const name of names) lists[name].splice(MOST);
  const daemon = post && { pid: post.pid, startedAt: post.startedAt, onDemand: post.onDemand, stopping: post.stopping };
  return { project: scope?.project ?? null, daemon: daemon ?? null, ...lists, truncated };
}

function openRequests(store: Store, scope: Scope | undefined): InboxRequest[] {
  const filter = { board: scope?.board, projects: scope && [scope.project], limit: MOST + 1 };
  const ofCards = !scope || scope.board === 'embedded' ? [listCardQuestions(store, filter)] : [];
  const { items } = merge([listRequests(store, filter), ...ofCards], filter.limit);
  // A notice may quote what a command printed on the host.
  return items.filter(({ kind }) => !scope || kind !== 'notice');
}

function machinePauses(store: Store): PauseBrief[] {
  return storedPauses(store).map(({ login, reason, until }) => ({
    kind: login ? 'login' : 'worker',
    what: login ? `${login.agent} in profile ${login.profile}` : 'a worker or the daemon',
    reason,
    until: new Date(until).toISOString(),
  }));
}
