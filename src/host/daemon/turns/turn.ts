import { enabledAgents } from '../../../agents/presets/choose.ts';
import { loadConfig } from '../../../config/load.ts';
import { EXIT, UserError } from '../../../errors.ts';
import { GitError } from '../../../git/git.ts';
import { begin, type Ending, endRun, noteWaiting, requeue } from '../../../runs/queue/states.ts';
import { type Run, readRun } from '../../../runs/records.ts';
import { readSession, type Session } from '../../../runs/sessions/records.ts';
import { noteInTranscript } from '../../../runs/transcript.ts';
import { outcomeOfError } from '../../../worker/error-outcome.ts';
import { type Outcome, ruleOf } from '../../../worker/outcome.ts';
import type { Site } from '../../../worker/shift.ts';
import { withTimeLimit } from '../../../worker/time-limit.ts';
import type { DaemonContext } from '../context.ts';
import { flagsOf } from './flags.ts';
import { Holds } from './holds.ts';
import type { Rest } from './rests.ts';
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
  /** The agent itself reported this ending. */
  reported?: boolean;
}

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
  const { store } = context;
  const run = readRun(store, id) as Run;
  const session = readSession(store, run.sessionId ?? '') as Session;
  const sites = context.sitesFor(flagsOf(store, session));
  const holds = new Holds(context, run, session);
  try {
    const result = await (async (): Promise<Result | Rest> => {
      const site = await sites.open(session.repository, stop);
      return holds.before(site, sites.folders()) ?? work({ context, run, session, site, steering }, stop);
    })().catch((error: unknown): Result => ({ outcome: stop.aborted ? stop.reason : blame(context, session, error) }));
    if (!('outcome' in result)) noteWaiting(store, id, result.waiting);
    const rest = 'outcome' in result ? await settle(context, id, steering, result, holds) : result;
    if (rest) await holds.announce(rest);
    return rest;
  } finally {
    await sites.close();
  }
}

function work(parts: Omit<Turn, 'signal' | 'hold' | 'begin'>, stop: AbortSignal): Promise<Result | Rest> {
  const { context, run, session } = parts;
  function start(): void {
    if (!begin(context.store, run.id, context.owner.id)) throw new UserError('It was cancelled.', EXIT.usage);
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
  { outcome: own, reported, ...facts }: Result,
  holds: Holds,
): Promise<Rest | undefined> {
  const outcome = reported && own.kind !== 'done' ? own : holds.weigh(own);
  const rest = holds.after(outcome);
  const later = ruleOf(outcome).pauses !== undefined || outcome.kind === 'interrupted';
  const status = STATUSES[outcome.kind] ?? 'failed';
  const joined = await steering.joined(!later && status !== 'cancelled');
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

/** A session whose own agent, base or settings are wrong fails by itself. Waiting would not mend that. */
function blame(context: DaemonContext, session: Session, error: unknown): Outcome {
  const outcome = outcomeOfError(error);
  const isOwn =
    (error instanceof UserError && error.exitCode === EXIT.usage) ||
    (error instanceof GitError && error.kind === 'no-base') ||
    lacksAgent(context, session);
  return isOwn ? { ...outcome, kind: 'refused' } : outcome;
}

function lacksAgent({ store, paths }: DaemonContext, { agent }: Session): boolean {
  try {
    return !enabledAgents(store, loadConfig(paths).config).some(({ name }) => name === agent);
  } catch {
    // A config that cannot be read is the machine's fault.
    return false;
  }
}
