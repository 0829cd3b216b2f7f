import type { Board } from '../../../board/board.ts';
import type { RunServices } from '../../../runs/api/open.ts';
import { listRuns, previewOf } from '../../../runs/listing.ts';
import { inputOf } from '../../../runs/queue/enqueue.ts';
import { noteWaiting } from '../../../runs/queue/states.ts';
import { type Desk, openDesk } from '../../../runs/requests/desk.ts';
import { parkQuestion } from '../../../runs/requests/notices.ts';
import { proposals } from '../../../runs/requests/proposals.ts';
import { describeRequest } from '../../../runs/requests/wording.ts';
import type { Scope } from '../../../runs/scope.ts';
import type { LiveRun } from '../../../runs/supervisor.ts';
import { askedEvent } from '../../../worker/events.ts';
import { Notifier } from '../../../worker/notify/notifier.ts';
import type { Outcome } from '../../../worker/outcome.ts';
import { type Rig, scrubberFor } from '../../../worker/steps/context.ts';
import type { Turn } from './turn.ts';

const REPLIES = {
  progress: 'Noted.',
  done: 'Noted as your result. Commit your work and end your turn.',
  blocked: 'Noted. End your turn now. Your work is saved.',
};
const HEADINGS = { progress: 'Progress', done: 'Done', blocked: 'Blocked' };

/** Serves one turn of a session's agent: its tools, its questions and its permission requests. */
export class Attendant {
  readonly desk: Desk;
  readonly services: RunServices;
  /** The agent's last report of how it ended. */
  ending: { kind: 'done' | 'blocked'; text: string } | undefined;
  /** Set when the run starts, which is before it can call anything. */
  live: LiveRun | undefined;
  readonly #turn: Turn;
  readonly #scope: Scope;
  readonly #notifier: Notifier;
  readonly #parking = new AbortController();
  #holds: ((() => void) | undefined)[] = [];

  constructor(turn: Turn, rig: Rig, board: Board | undefined) {
    const { context, run, session, site } = turn;
    const { store, owner } = context;
    const { project, repository } = session;
    const scrub = (text: string): string => scrubberFor(rig)(text);
    const scope = { board: session.board, project, repository };
    const sender = { seat: 'daemon', name: 'daemon', project: { key: project } };
    this.#turn = turn;
    this.#scope = scope;
    this.#notifier = new Notifier({ ...sender, store, config: site.config, emit: context.emit });
    this.desk = openDesk({
      ...{ store, owner, board, scrub, runId: run.id, sessionId: session.id },
      scope,
      permissions: session.launch.permissions ?? site.config.permissions,
      waitMs: site.config.answerSeconds * 1000,
      note: (text) => this.live?.note(text),
      onWaiting: (waiting) => this.#wait(waiting),
      onAsked: (request) => this.#notifier.hear(askedEvent(request)),
      onUnanswered: (request) =>
        this.#parking.abort({ kind: 'needs-input', reason: describeRequest(request) } satisfies Outcome),
    });
    const from = `in session ${session.id}`;
    this.services = {
      current: async () => this.#current(rig),
      report: async (kind, text) => this.#report(kind, scrub(text).trim()),
      ask: this.desk.ask,
      propose: board && proposals(board, project, { from, scrub, repository: { repositoryLocalPath: repository } }),
    };
  }

  /** Aborts, with the Outcome, when a question goes unanswered. */
  get parked(): AbortSignal {
    return this.#parking.signal;
  }

  /** Once the agent is dead. */
  async close(): Promise<void> {
    await Promise.all([this.desk.close(), this.#notifier.close()]);
  }

  /** A blocked agent that no other agent or trigger waits on is put to a person, whose answer resumes it. */
  raiseBlock(): void {
    const { context, run, session } = this.#turn;
    if (this.ending?.kind !== 'blocked' || run.callbackSessionId || run.parentRunId || run.triggerId) return;
    parkQuestion(context.store, { scope: this.#scope, runId: run.id, sessionId: session.id, text: this.ending.text });
  }

  #current({ entry }: Rig): object {
    const { context, run, session } = this.#turn;
    const { store } = context;
    const around = { sessionId: session.id, runId: run.id };
    const runs = listRuns(store, { around, limit: 20 }).filter(({ id }) => id !== run.id);
    return {
      ...{ run: run.id, session: session.id, project: session.project, agent: session.agent, branch: entry.branch },
      message: inputOf(store, run.id).message,
      delegatedBy: run.parentRunId ?? undefined,
      otherRuns: runs.toReversed().map(({ id, sessionId, status, detail }) => ({
        ...{ id, session: sessionId, status },
        message: previewOf(store, id),
        result: detail ?? undefined,
      })),
    };
  }

  #report(kind: keyof typeof REPLIES, text: string): string {
    this.live?.note(`${HEADINGS[kind]}: ${text}`);
    if (kind !== 'progress') this.ending = { kind, text };
    return REPLIES[kind];
  }

  #wait(waiting: boolean): void {
    const { context, run, hold } = this.#turn;
    for (const end of this.#holds) end?.();
    this.#holds = waiting ? [hold(), this.live?.hold()] : [];
    noteWaiting(context.store, run.id, waiting ? 'a person is asked, in vp inbox' : null);
    context.dispatch();
  }
}
