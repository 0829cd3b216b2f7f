import type { LaunchSettings } from '../../../runs/launch.ts';
import { endRun, noteWaiting } from '../../../runs/queue/states.ts';
import type { Lock } from '../../../store/lock.ts';
import { keepAwake } from '../../../worker/keep-awake.ts';
import type { DaemonContext } from '../context.ts';
import type { Jobs } from '../jobs.ts';
import { Profiles } from './profiles.ts';
import { type Likeness, likenessOf, Rests, type Traits } from './rests.ts';
import { Steering } from './steering.ts';

interface Queued {
  id: string;
  sessionId: string;
  delivery: 'steer' | 'queue';
  waiting: string | null;
  createdAt: string;
  /** The settings of the live parent that waits for it. */
  lender: string | null;
}

type Head = Omit<Traits, 'launch'> & { launch: string };

const QUEUED = `SELECT id, sessionId, delivery, waiting, createdAt,
    (SELECT launch FROM runs p WHERE r.waiter NOT NULL AND p.id = r.parentRunId AND p.status = 'running') AS lender
  FROM runs r INDEXED BY runs_queued WHERE status = 'queued' AND kind = 'agent' ORDER BY rowid`;
const HEAD = 'SELECT agent, model, board, project, repository, workspace, branch, launch FROM sessions WHERE id = ?';

/** Agents' turns: one at a time in a session, in the order in which they came. */
export class TurnLane {
  readonly #context: DaemonContext;
  readonly #jobs: Jobs;
  readonly #profiles: Profiles;
  /** By session. A session whose work is being saved has a turn that takes no messages. */
  readonly #live = new Map<string, { id: string; steering?: Steering; counted: boolean }>();
  readonly #rests = new Rests();
  #retries = 0;
  #salvaged = false;
  #allowSleep: (() => void) | undefined;

  constructor(context: DaemonContext, jobs: Jobs) {
    this.#context = context;
    this.#jobs = jobs;
    this.#profiles = new Profiles(context);
  }

  fill(): void {
    const { store } = this.#context;
    if (!this.#salvaged) this.#salvage();
    this.#rests.drop((rest) => rest.isOver());
    const queued = this.#rests.inTurn(store.all<Queued>(QUEUED));
    // A parent that waits for the last message of a queue waits for all of it.
    const lenders = new Map(queued.flatMap(({ sessionId, lender }) => (lender ? [[sessionId, lender]] : [])));
    const heads = new Set<string>();
    for (const run of queued) {
      const turn = this.#live.get(run.sessionId);
      if (turn?.id === run.id || (run.delivery === 'steer' && turn?.steering?.offer(run.id))) continue;
      const behind = turn !== undefined || heads.has(run.sessionId);
      heads.add(run.sessionId);
      const waiting = behind ? 'its session has an earlier message' : this.#tryToStart(run, lenders.get(run.sessionId));
      if (waiting !== undefined && waiting !== run.waiting) noteWaiting(store, run.id, waiting);
    }
    this.#profiles.tidy();
    // Kept from one turn to the next, since each asking starts a process.
    if (this.#live.size > 0) this.#allowSleep ??= keepAwake();
    else if (queued.length === 0 || this.#rests.size > 0) this.#letSleep();
  }

  /** Something outside may have changed, such as a checkout being given back. */
  retry(): void {
    this.#retries++;
    this.#profiles.forgetFailures();
    this.#rests.drop(({ about }) => about === 'checkout');
  }

  msUntilDue(): number {
    return this.#rests.msUntilDue();
  }

  close(): void {
    this.#profiles.close();
    this.#context.store.run("UPDATE runs SET waiting = NULL WHERE status = 'queued'");
    this.#letSleep();
  }

  #letSleep(): void {
    this.#allowSleep?.();
    this.#allowSleep = undefined;
  }

  /** Returns why it has to wait, if it does. */
  #tryToStart(run: Queued, lender: string | undefined): string | null | undefined {
    const { config } = this.#context;
    const needs = this.#needsOf(run);
    if (!needs) return undefined;
    const { profile, parallel, likeness } = needs;
    const rest = this.#rests.holding(likeness, run.createdAt);
    if (rest) return rest.waiting;
    // A parent that waits has a place among the jobs, and lends it with its lock.
    const counted = lender === undefined;
    if (counted && [...this.#live.values()].filter((turn) => turn.counted).length >= config.daemon.jobs)
      return `the daemon runs ${config.daemon.jobs} at a time (daemon.jobs)`;
    const borrows = lender !== undefined && (JSON.parse(lender) as LaunchSettings).profile === profile;
    const lock = parallel ? undefined : borrows ? this.#profiles.standBy(profile) : this.#profiles.take(profile);
    if (lock && 'waiting' in lock) return lock.waiting ?? undefined;
    this.#start(run, likeness, counted, lock);
    return undefined;
  }

  /** A row that cannot be read fails by itself, and holds up no other. */
  #needsOf({ id, sessionId }: Queued): { profile: string; parallel?: boolean; likeness: Likeness } | undefined {
    const { store, config, dispatch } = this.#context;
    const head = store.get<Head>(HEAD, sessionId);
    try {
      const launch = JSON.parse((head as Head).launch) as LaunchSettings;
      const { profile = config.profile, parallel } = launch;
      return { profile, parallel, likeness: likenessOf({ ...(head as Head), launch }, config) };
    } catch {
      endRun(store, id, { status: 'failed', detail: `The record of session ${sessionId} is missing or damaged.` });
      return void dispatch();
    }
  }

  #start(run: Queued, likeness: Likeness, counted: boolean, lock: Lock | undefined): void {
    const { id, sessionId } = run;
    const steering = new Steering(this.#context, id);
    const retries = this.#retries;
    this.#live.set(sessionId, { id, steering, counted });
    const work = async (signal: AbortSignal): Promise<void> => {
      const { takeTurn } = await import('./turn.ts');
      const rest = await takeTurn(this.#context, id, steering, signal);
      // A checkout may have been given back while we were told that there is none.
      if (rest && (rest.about !== 'checkout' || retries === this.#retries)) this.#rests.add(rest, likeness, sessionId);
    };
    this.#jobs.start(id, work, () => {
      lock?.release();
      this.#live.delete(sessionId);
    });
  }

  /** Saves the work of the turns that a dead daemon left, though their sessions may never have another. */
  #salvage(): void {
    for (const { id } of this.#context.store.all<{ id: string }>('SELECT id FROM sessions WHERE unsaved')) {
      this.#live.set(id, { id, counted: false });
      const work = async (): Promise<void> => (await import('./worktree.ts')).salvageSession(this.#context, id);
      this.#jobs.start(id, work, () => this.#live.delete(id));
    }
    this.#salvaged = true;
  }
}
