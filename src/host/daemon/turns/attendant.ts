import type { Board } from '../../../board/board.ts';
import type { RunServices } from '../../../runs/api/open.ts';
import { listRuns, previewOf } from '../../../runs/listing.ts';
import { inputOf } from '../../../runs/queue/enqueue.ts';
import { noteWaiting } from '../../../runs/queue/states.ts';
import { Attendant } from '../../../runs/requests/attendant.ts';
import { parkQuestion } from '../../../runs/requests/notices.ts';
import { proposals } from '../../../runs/requests/proposals.ts';
import type { Scope } from '../../../runs/scope.ts';
import { askedEvent } from '../../../worker/events.ts';
import { Notifier } from '../../../worker/notify/notifier.ts';
import { type Rig, scrubberFor } from '../../../worker/steps/context.ts';
import type { Turn } from './turn.ts';

const REPLIES = {
  progress: 'Noted.',
  done: 'Noted as your result. Commit your work and end your turn.',
  blocked: 'Noted. End your turn now. Your work is saved.',
};

/** Serves one turn of a session's agent: its tools, its questions and its permission requests. */
export class TaskAttendant extends Attendant {
  readonly services: RunServices;
  readonly #turn: Turn;
  readonly #scope: Scope;
  readonly #notifier: Notifier;

  constructor(turn: Turn, rig: Rig, board: Board | undefined) {
    const { context, run, session, site, hold } = turn;
    const { store, owner } = context;
    const { project, repository } = session;
    const scrub = (text: string): string => scrubberFor(rig)(text);
    const scope = { board: session.board, project, repository };
    const sender = { seat: 'daemon', name: 'daemon', project: { key: project } };
    const notifier = new Notifier({ ...sender, store, config: site.config, emit: context.emit });
    super({
      ...{ store, owner, board, scrub, scope, hold, runId: run.id, sessionId: session.id },
      permissions: session.launch.permissions ?? site.config.permissions,
      waitMs: site.config.answerSeconds * 1000,
      onAsked: (request) => notifier.hear(askedEvent(request)),
      onWaiting(waiting) {
        noteWaiting(store, run.id, waiting ? 'a person is asked, in vp inbox' : null);
        context.dispatch();
      },
    });
    this.#turn = turn;
    this.#scope = scope;
    this.#notifier = notifier;
    const from = `in session ${session.id}`;
    this.services = {
      current: async () => this.#current(rig),
      report: async (kind, text) => {
        this.hear(kind, text);
        return REPLIES[kind];
      },
      ask: this.desk.ask,
      propose: board && proposals(board, project, { from, scrub, repository: { repositoryLocalPath: repository } }),
    };
  }

  /** A blocked agent that no other agent or trigger waits on is put to a person, whose answer resumes it. */
  raiseBlock(): void {
    const { context, run, session } = this.#turn;
    if (this.ending?.kind !== 'blocked' || run.callbackSessionId || run.parentRunId || run.triggerId) return;
    const question = { scope: this.#scope, runId: run.id, sessionId: session.id, text: this.ending.text };
    const request = parkQuestion(context.store, question);
    if (request) this.#notifier.hear(askedEvent(request));
  }

  /** Gives the notifications that are under way a moment to end. */
  close(): Promise<void> {
    return this.#notifier.close();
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
}
