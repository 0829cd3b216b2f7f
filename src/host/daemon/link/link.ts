import { randomBytes } from 'node:crypto';
import { backoff } from '../../../board/backoff.ts';
import { type Board, isBoardError } from '../../../board/board.ts';
import { awaitsLocalDaemon, projectsWithLocalMachine } from '../../../board/embedded/runners/machines.ts';
import { sync } from '../../../board/embedded/runners/sync.ts';
import { keepFollowing } from '../../../board/keep-following.ts';
import type { Project } from '../../../board/records.ts';
import { remoteExchange } from '../../../board/remote/runners.ts';
import { type Exchange, machineIdOf } from '../../../board/runners/link.ts';
import { HEARTBEAT_SECONDS } from '../../../board/runners/records.ts';
import { messageOf } from '../../../errors.ts';
import { syncInbox } from '../../../runs/requests/sync.ts';
import { Latch } from '../../../store/latch.ts';
import { memory } from '../../../store/memory.ts';
import { ringServers } from '../../../store/owners.ts';
import type { Store } from '../../../store/store.ts';
import { listWorkspaces } from '../../../workspaces/registered/records.ts';
import type { DaemonContext } from '../context.ts';
import { forgetRunsOf, hasUnreported, projectsWithRuns } from './ledger.ts';
import { Post } from './post.ts';

const LAST_WORDS_MS = 3000;

/** Keeps the daemon on one board, with a post in each project that it has business in. No run waits for it. */
export class Link {
  readonly #context: DaemonContext;
  readonly #board: Board;
  readonly #posts = new Map<string, Post>();
  readonly #news = new Latch();
  readonly #closing = new AbortController();
  readonly #stops: (() => void)[];
  readonly #loop: Promise<void>;
  #projects: Project[] | undefined;
  #trouble: string | undefined;
  #saidBusy = false;
  #inboxDueAt = 0;

  constructor(context: DaemonContext, board: Board) {
    this.#context = context;
    this.#board = board;
    this.#stops = [context.owner.onRing(this.#rung), context.onRunChanged(this.#news.set)];
    this.#loop = this.#keepUp();
  }

  busy(): boolean {
    const { store } = this.#context;
    const hasWork = hasUnreported(store, this.#board.id) || (!this.#board.served && awaitsLocalDaemon(store));
    this.#saidBusy =
      (hasWork && this.#trouble === undefined) || [...this.#posts.values()].some((post) => post.isActing);
    return this.#saidBusy;
  }

  /** What cannot be said in a moment stays in the store, for the next daemon to say. */
  async close(): Promise<void> {
    for (const stop of this.#stops) stop();
    await Promise.all([...this.#posts.values()].map((post) => post.stopTaking()));
    this.#closing.abort();
    const done = new Latch();
    void this.#loop.then(done.set);
    await done.wait(LAST_WORDS_MS);
    await this.#board.close();
    await this.#loop;
    await Promise.all([...this.#posts.values()].map((post) => post.close()));
  }

  readonly #rung = (): void => {
    this.#inboxDueAt = 0;
    const isOrdered = !this.#board.served && this.#posts.size > 0 && awaitsLocalDaemon(this.#context.store);
    for (const post of this.#posts.values()) {
      post.checkouts.doubt();
      if (isOrdered) post.ask();
    }
    this.#news.set();
  };

  async #keepUp(): Promise<void> {
    const { signal } = this.#closing;
    for (let failures = 0; ; ) {
      const leaving = signal.aborted;
      const trouble = await this.#round(leaving).then(() => undefined, messageOf);
      if (leaving) return;
      if (trouble !== this.#trouble) this.#say(trouble ?? `The board at ${this.#board.id} answers again.`);
      this.#trouble = trouble;
      failures = trouble === undefined ? 0 : failures + 1;
      if (this.#saidBusy && !this.busy()) this.#context.dispatch();
      if (trouble !== undefined) await new Latch().wait(backoff(failures), signal);
      else await this.#news.wait(HEARTBEAT_SECONDS * 1000, signal);
      // With the embedded board a round waits for nothing, so a long backlog would keep runs and timers waiting.
      await new Promise(setImmediate);
    }
  }

  /** One project's trouble does not hold the others up. */
  async #round(leaving: boolean): Promise<void> {
    const board = this.#board;
    forgetRunsOf(this.#context.store, board.id, { unordered: true });
    if (board.served && !(await board.features()).extensions?.includes('runners')) return;
    await this.#takePosts();
    const jobs = [...this.#posts.values()].map((post) => post.exchange(leaving));
    const failure = (await Promise.allSettled([...jobs, this.#syncInbox()])).find((job) => job.status === 'rejected');
    if (failure) throw failure.reason;
  }

  async #takePosts(): Promise<void> {
    const context = this.#context;
    const { store } = context;
    const board = this.#board;
    const lent = listWorkspaces(store).flatMap((workspace) => (workspace.board === board.id ? workspace.project : []));
    const wanted = new Set([
      ...lent,
      ...projectsWithRuns(store, board.id),
      ...(board.served ? [] : projectsWithLocalMachine(store)),
    ]);
    if (!this.#projects || [...wanted].some((key) => !this.#posts.has(key))) this.#projects = await board.projects();
    // A daemon that a person started shows itself even with nothing to lend, so that the page can say what is missing.
    if (board.served && !context.onDemand) for (const { key } of this.#projects) wanted.add(key);
    for (const name of wanted) {
      const project = this.#projects.find(({ key }) => key === name);
      if (!project) forgetRunsOf(store, board.id, { project: name });
      if (!project || this.#posts.has(name)) continue;
      const key = machineKey(store, board.id);
      const exchange = board.served ? remoteExchange(board.served.http) : localExchange(store);
      const post = new Post({ context, board, project, key, exchange, wake: this.#news.set });
      this.#posts.set(name, post);
      const hear = (kind?: string): void => {
        if (kind !== 'controls') this.#inboxDueAt = 0;
        if (kind !== 'inbox') post.ask();
        this.#news.set();
      };
      void keepFollowing(board, project.id, {
        worker: machineIdOf(key),
        onOpen: hear,
        onChange: ({ kind }) => kind !== 'cards' && hear(kind),
        signal: this.#closing.signal,
      });
    }
  }

  async #syncInbox(): Promise<void> {
    if (!this.#board.served || (Date.now() < this.#inboxDueAt && !this.#closing.signal.aborted)) return;
    // With no post there is no stream to tell of an answer.
    this.#inboxDueAt = Date.now() + HEARTBEAT_SECONDS * 1000;
    try {
      if (await syncInbox(this.#context.store, this.#board)) this.#context.dispatch();
    } catch (error) {
      if (isBoardError(error, 'unavailable')) this.#inboxDueAt = 0;
      throw error;
    }
  }

  #say(text: string): void {
    this.#context.emit({ type: 'notice', text });
  }
}

function localExchange(store: Store): Exchange {
  return {
    async sync(projectId, report) {
      const reply = store.transaction(() => sync(store, projectId, report, true));
      await ringServers(store);
      return reply;
    },
  };
}

/** Each board gets a secret of its own, so that none can speak as this machine to another. */
function machineKey(store: Store, board: string): string {
  const kept = memory<string>(store, 'machine-key', board);
  const key = kept.read() ?? randomBytes(32).toString('base64url');
  kept.write(key);
  return key;
}
