import type { Board } from '../../../board/board.ts';
import type { Project } from '../../../board/records.ts';
import { type ActionResult, type Exchange, type Reply, type Report, TOO_LATE } from '../../../board/runners/link.ts';
import { ID, type Order } from '../../../board/runners/orders.ts';
import { HEARTBEAT_SECONDS, isLive } from '../../../board/runners/records.ts';
import { UserError } from '../../../errors.ts';
import { cancelRun } from '../../../runs/queue/cancel.ts';
import { readRun } from '../../../runs/records.ts';
import { listSessions } from '../../../runs/sessions/records.ts';
import { machineName } from '../../../worker/enlist.ts';
import type { DaemonContext } from '../context.ts';
import { Checkouts } from './checkouts.ts';
import { findTaken, isOrderedSession, isShown, noteResult, noteTaken, type Seat } from './ledger.ts';
import { agentNames, carryOut, takeRun } from './orders.ts';
import { forBoard } from './reports.ts';
import { RunNews } from './run-news.ts';

const INTERRUPTED = 'The daemon died after it took this order, and will not repeat it. Look at the workspace.';
const REMOVED = 'Its machine no longer has this run.';

export interface Posting {
  context: DaemonContext;
  board: Board;
  project: Project;
  key: string;
  exchange: Exchange;
  /** Has the link make another round. */
  wake(): void;
}

/** The daemon in one project of a board: it says what is new, and obeys the reply. */
export class Post {
  readonly checkouts: Checkouts;
  readonly #posting: Posting;
  readonly #seat: Seat;
  readonly #news: RunNews;
  readonly #results = new Map<string, ActionResult>();
  readonly #actions = new Map<string, Promise<void>>();
  #cancelled = new Set<string>();
  #told = { about: '', at: 0 };
  #isTaking = true;

  constructor(posting: Posting) {
    const { context, board, project, wake } = posting;
    this.#posting = posting;
    this.#seat = { board: board.id, project: project.key };
    this.checkouts = new Checkouts(context.store, this.#seat, wake);
    this.#news = new RunNews(posting, this.#seat);
  }

  get isActing(): boolean {
    return this.#actions.size > 0;
  }

  /** The board may have something for us. */
  ask(): void {
    this.#told.at = 0;
  }

  async exchange(leaving: boolean): Promise<void> {
    const { project, key, exchange, wake } = this.#posting;
    await this.checkouts.ready;
    const runs = await this.#news.gather();
    // The next run on a branch is placed by what the last one left.
    const inWorkspaces = leaving ? [] : runs.filter(({ workspace }) => workspace);
    if (!inWorkspaces.every(isLive)) await this.checkouts.read();
    // One result may take a good part of a request.
    const results = [...this.#results.values()].slice(0, 1);
    const about = this.#about();
    const text = JSON.stringify(about);
    // A timer may fire a little early.
    const isDue = Date.now() - this.#told.at > (HEARTBEAT_SECONDS - 1) * 1000 || text !== this.#told.about;
    if (!leaving && !isDue && runs.length + results.length === 0) return;
    this.#told = { about: text, at: Date.now() };
    const reply = await exchange.sync(project.id, { key, ...about, runs, results, leaving }).catch((error: unknown) => {
      this.ask();
      throw error;
    });
    for (const { id } of results) this.#results.delete(id);
    this.#news.heard(runs, reply.live);
    if (inWorkspaces.some(isLive)) void this.checkouts.read();
    if (runs.length + results.length > 0) return leaving ? this.exchange(leaving) : this.#obey(reply).then(wake);
    if (!leaving) await this.#obey(reply);
  }

  /** Waits for the actions under way. Orders that come from now on are left for the next daemon. */
  async stopTaking(): Promise<void> {
    this.#isTaking = false;
    await Promise.all(this.#actions.values());
    await this.checkouts.read();
  }

  async close(): Promise<void> {
    this.#news.close();
    await this.checkouts.close();
  }

  #about(): Pick<Report, 'name' | 'agents' | 'workspaces' | 'sessions'> {
    const { context, exchange } = this.#posting;
    const sessions = listSessions(context.store, this.#seat)
      .filter(({ id }) => !exchange.upload || isOrderedSession(context.store, this.#seat, id))
      .map(({ id, agent, title }) => ({ id, agent, title }));
    return {
      name: machineName() || 'machine',
      agents: agentNames(context),
      workspaces: this.checkouts.latest,
      sessions,
    };
  }

  async #obey({ orders, overdue, live }: Reply): Promise<void> {
    const { context, wake } = this.#posting;
    const { store } = context;
    if (!this.#isTaking) return;
    for (const order of orders.filter((order) => ID.safeParse(order?.id).success)) {
      if (order.kind === 'action') this.#act(order, overdue.includes(order.id));
      else this.#start(order);
    }
    const cancelled = new Set<string>();
    for (const { id, runId: named, cancel } of live) {
      const runId = findTaken(store, this.#seat, id)?.runId ?? named;
      const run = runId !== undefined && isShown(store, this.#seat, runId) ? readRun(store, runId) : undefined;
      if (!run) this.#news.add(cancel ? { id, status: 'cancelled' } : { id, status: 'failed', detail: REMOVED });
      else if (!isLive(run) || !named) this.#news.repeat(run.id);
      if (!run || !cancel) continue;
      cancelled.add(run.id);
      if (!this.#cancelled.has(run.id)) await cancelRun(store, run.id);
    }
    this.#cancelled = cancelled;
    if (this.#results.size > 0) wake();
  }

  #start(order: Exclude<Order, { kind: 'action' }>): void {
    const { context, wake } = this.#posting;
    const taken = findTaken(context.store, this.#seat, order.id);
    try {
      if (!taken) takeRun(context, this.#seat, order);
      else if (taken.runId && readRun(context.store, taken.runId)) this.#news.repeat(taken.runId);
      else throw new UserError(REMOVED);
      context.dispatch();
      wake();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.#news.add({ id: order.id, status: 'failed', detail: forBoard(error.message) });
    }
  }

  /** Actions are done in turn. One is noted before it begins, since doing it twice could drop newer work. */
  #act(order: Extract<Order, { kind: 'action' }>, isOverdue: boolean): void {
    const { context, wake } = this.#posting;
    const { id } = order;
    if (this.#actions.has(id)) return;
    const taken = findTaken(context.store, this.#seat, id);
    if (taken)
      return void this.#results.set(id, taken.result ? JSON.parse(taken.result) : { id, ok: false, text: INTERRUPTED });
    if (isOverdue) return void this.#results.set(id, { id, ok: false, text: TOO_LATE });
    noteTaken(context.store, this.#seat, id);
    const action = Promise.all(this.#actions.values()).then(async () => {
      const result = await carryOut(context, this.#posting.board, this.#seat, order);
      // Whoever sees the result must see the state that it left.
      await this.checkouts.read();
      this.#results.set(id, result);
      noteResult(context.store, this.#seat, result);
    });
    const ended = action
      .catch(() => {})
      .then(() => {
        this.#actions.delete(id);
        wake();
      });
    this.#actions.set(id, ended);
  }
}
