import type { InboxRequest } from '../../board/requests.ts';
import type { RunServices } from '../../runs/api/open.ts';
import { type Desk, type DeskOptions, openDesk } from '../../runs/requests/desk.ts';
import { proposals } from '../../runs/requests/proposals.ts';
import { describeEnding, describeRequest } from '../../runs/requests/wording.ts';
import type { LiveRun } from '../../runs/supervisor.ts';
import { oneLine } from '../../text/plain.ts';
import { askedEvent } from '../events.ts';
import type { Outcome } from '../outcome.ts';
import { type Attempt, scrubberFor } from '../steps/context.ts';
import { currentCard } from './current.ts';

/** What a turn told us besides its last words. */
export interface Told {
  /** The agent's last report of how it ended. */
  ending?: { kind: 'done' | 'blocked'; text: string };
  /** The last thing that it was denied only because nobody answered. */
  unapproved?: string;
}

const REPLIES = {
  progress: 'Noted.',
  done: 'Noted as your summary. Commit your work and end your turn. It is checked before it goes to review.',
  blocked: 'Noted. End your turn now. Your work is saved, and a person is asked.',
};
const TO_A_REVIEWER = 'Noted. End your turn with your verdict line.';

/** Serves one turn of a card's agent: its tools, its questions and its permission requests. */
export class Liaison {
  readonly told: Told = {};
  readonly desk: Desk;
  readonly services: RunServices;
  /** Set when the run starts, which is before it can call anything. */
  live: LiveRun | undefined;
  readonly #attempt: Omit<Attempt, 'worktree'>;
  readonly #parking = new AbortController();
  #holds: (() => void)[] = [];

  constructor(attempt: Omit<Attempt, 'worktree'>, run: Pick<DeskOptions, 'runId' | 'scope' | 'permissions'>) {
    const { shift, site, claim, contact } = attempt;
    const { store, owner, board, options, emit } = shift;
    const { key, repositoryLocalPath, repositoryRemoteUrl } = claim.task;
    this.#attempt = attempt;
    this.desk = openDesk({
      ...run,
      ...{ store, owner, board, taskKey: key, scrub: this.#scrub },
      waitMs: options.answerWaitMs ?? site.config.answerSeconds * 1000,
      waitsInFull: options.answerWaitMs !== undefined,
      note: (text) => this.live?.note(text),
      onWaiting: (waiting) => this.#wait(waiting),
      onAsked: (request) => emit(askedEvent(request)),
      onSettled: (request) => this.#settled(request),
      onUnanswered: (request) => {
        contact.overdue = this.desk;
        this.#parking.abort({ kind: 'needs-input', reason: describeRequest(request) } satisfies Outcome);
      },
    });
    this.services = {
      current: () => currentCard(attempt),
      report: async (kind, text) => this.#report(kind, this.#scrub(text).trim()),
      ask: this.desk.ask,
      propose: proposals(board, shift.project.id, {
        from: `while it ${claim.review ? 'reviewed' : 'worked on'} ${key}`,
        scrub: this.#scrub,
        repository: { repositoryLocalPath, repositoryRemoteUrl },
      }),
    };
  }

  /** Aborts, with the Outcome, when a question goes unanswered. */
  get parked(): AbortSignal {
    return this.#parking.signal;
  }

  // Made anew each time, since a login may have been refreshed.
  readonly #scrub = (text: string): string => scrubberFor(this.#attempt)(text);

  #report(kind: keyof typeof REPLIES, text: string): string {
    const { shift, claim, contact } = this.#attempt;
    this.live?.note(`${{ progress: 'Progress', done: 'Done', blocked: 'Blocked' }[kind]}: ${text}`);
    if (kind !== 'progress') this.told.ending = { kind, text };
    else {
      shift.emit({ type: 'progress', task: claim.task.key, text: oneLine(text, 500) });
      if (this.#holds.length === 0) contact.remark(oneLine(text), false);
    }
    return claim.review && kind === 'done' ? TO_A_REVIEWER : REPLIES[kind];
  }

  #wait(waiting: boolean): void {
    const { contact } = this.#attempt;
    for (const end of this.#holds) end();
    this.#holds = waiting ? [contact.hold(), this.live?.hold() ?? (() => {})] : [];
    contact.remark(waiting ? 'Waiting for a person' : undefined, true);
  }

  #settled(request: InboxRequest): void {
    const { shift, claim, facts } = this.#attempt;
    const { id, kind, status } = request;
    const text = describeEnding(request);
    if (status === 'expired') this.told.unapproved = describeRequest(request);
    if (kind === 'question' && status === 'answered')
      facts.notes.push(`The agent asked: ${oneLine(request.text, 500)} ${oneLine(text, 500)}`);
    shift.emit({ type: 'settled', task: claim.task.key, request: id, status, text });
  }
}
