import { UserError } from '../../../errors.ts';
import { begin, type Ending, endRun, noteWaiting, requeue } from '../../../runs/queue/states.ts';
import { type Run, readRun } from '../../../runs/records.ts';
import { readSession, type Session } from '../../../runs/sessions/records.ts';
import { noteInTranscript } from '../../../runs/transcript.ts';
import { localTime } from '../../../text/time.ts';
import { diskProblem } from '../../../worker/disk.ts';
import { outcomeOfError } from '../../../worker/error-outcome.ts';
import type { Outcome } from '../../../worker/outcome.ts';
import { limitOf, notePause, type Pausable, type Pause } from '../../../worker/pauses.ts';
import type { Site } from '../../../worker/shift.ts';
import { withTimeLimit } from '../../../worker/time-limit.ts';
import type { DaemonContext } from '../context.ts';
import { flagsOf } from './flags.ts';
import type { Steering } from './steering.ts';
import { inWorktree } from './worktree.ts';

/** What each step of a turn is given. */
export interface Turn {
  context: DaemonContext;
  run: Run;
  session: Session;
  site: Site;
  steering: Steering;
  /** Its reason is the Outcome of the interruption. */
  signal: AbortSignal;
  /** Stops the run's clock until the returned function is called. */
  hold(): () => void;
  /** Marks the run as running, once it has a place. Throws if it was cancelled meanwhile. */
  begin(): void;
}

/** How a turn ended. After `done`, the outcome's reason is the agent's result. */
export interface Result extends Pick<Ending, 'exitCode' | 'work'> {
  outcome: Outcome;
}

/** Why runs like this one should stay queued for a while. */
export interface Rest {
  about: 'login' | 'checkout';
  waiting: string;
  /** In epoch milliseconds. */
  until: number;
  isOver(): boolean;
}

const UNNAMED_LIMIT_MS = 1_800_000;
const STATUSES: Partial<Record<Outcome['kind'], Ending['status']>> = {
  done: 'completed',
  'run-cancelled': 'cancelled',
  'needs-input': 'needs-input',
};

/** Takes a queued run to its ending, or leaves it queued. */
export async function takeTurn(
  context: DaemonContext,
  id: string,
  steering: Steering,
  stop: AbortSignal,
): Promise<Rest | undefined> {
  const { store, paths } = context;
  const run = readRun(store, id) as Run;
  const session = readSession(store, run.sessionId ?? '') as Session;
  const sites = context.sitesFor(flagsOf(store, session));
  try {
    let login: Pausable | undefined;
    const result = await (async (): Promise<Result | Rest> => {
      const site = await sites.open(session.repository, stop);
      login = loginOf(context, site, session);
      const limit = limitOf(login);
      if (limit) return restFor(login, limit);
      const obstacle = site.agent.missingLogin() ?? diskProblem([paths.state, ...sites.folders()]);
      if (obstacle) throw new UserError(obstacle);
      return work({ context, run, session, site, steering }, stop);
    })().catch((error: unknown): Result => ({ outcome: stop.aborted ? stop.reason : outcomeOfError(error) }));
    if ('outcome' in result) return await settle(context, id, steering, result, login);
    noteWaiting(store, id, result.waiting);
    return result;
  } finally {
    await sites.close();
  }
}

function work(parts: Omit<Turn, 'signal' | 'hold' | 'begin'>, stop: AbortSignal): Promise<Result | Rest> {
  const { context, run, session } = parts;
  function start(): void {
    if (!begin(context.store, run.id, context.owner.id)) throw new UserError('It was cancelled.');
    context.emit({ type: 'notice', text: `Run ${run.id}: ${session.agent} starts in session ${session.id}` });
    context.dispatch();
  }
  return withTimeLimit(stop, run.timeoutMs ?? Number.POSITIVE_INFINITY, async (signal, hold) => {
    const turn = { ...parts, signal, hold, begin: start };
    const place = session.workspace === null ? inWorktree : (await import('./checkout.ts')).inCheckout;
    return place(turn).catch((error: unknown) => (signal.aborted ? { outcome: signal.reason } : Promise.reject(error)));
  });
}

/** Writes the ending of the run and of those that joined its turn, or puts them back in the queue. */
async function settle(
  { store }: DaemonContext,
  id: string,
  steering: Steering,
  { outcome, ...facts }: Result,
  login: Pausable | undefined,
): Promise<Rest | undefined> {
  const later = outcome.kind === 'usage-limit' || outcome.kind === 'interrupted';
  const status = STATUSES[outcome.kind] ?? 'failed';
  const joined = await steering.joined(!later && status !== 'cancelled');
  if (login && outcome.kind === 'usage-limit') notePause(login, outcome);
  const limit = login && outcome.kind === 'usage-limit' ? limitOf(login) : undefined;
  const rest = login && limit && restFor(login, limit);
  if (later) {
    store.transaction(() => {
      for (const each of [id, ...joined]) requeue(store, each, rest?.waiting ?? null);
    });
    noteInTranscript(store, id, `${outcome.reason} The run is queued again.`);
    return rest;
  }
  const ending = { status, detail: outcome.reason, ...facts };
  // Cancelling one run of a shared turn does not cancel the others.
  if (status === 'cancelled') for (const each of joined) requeue(store, each, null);
  endRun(store, [id, ...(status === 'cancelled' ? [] : joined)], ending);
  return undefined;
}

function loginOf({ store, paths }: DaemonContext, { config, agent }: Site, { launch }: Session): Pausable {
  const options = { provider: launch.provider, usageLimitWaitMs: UNNAMED_LIMIT_MS, fingerprint: '' };
  return { store, paths, config, agent, options, team: { seat: 'daemon' } };
}

function restFor(login: Pausable, { until }: Pause): Rest {
  const waiting = `${login.agent.name} is at its usage limit until ${localTime(new Date(until).toISOString())}`;
  return { about: 'login', waiting, until, isOver: () => !limitOf(login) };
}
