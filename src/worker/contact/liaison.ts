import type { InboxRequest } from '../../board/requests.ts';
import type { RunServices } from '../../runs/api/open.ts';
import { Attendant, type Ending } from '../../runs/requests/attendant.ts';
import type { DeskOptions } from '../../runs/requests/desk.ts';
import { proposals } from '../../runs/requests/proposals.ts';
import { describeEnding, describeRequest } from '../../runs/requests/wording.ts';
import { oneLine } from '../../text/plain.ts';
import { askedEvent } from '../events.ts';
import { type Attempt, scrubberFor } from '../steps/context.ts';
import { currentCard } from './current.ts';

/** What a turn told us besides its last words. */
export interface Told {
  /** The agent's last report of how it ended. */
  ending?: Ending;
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
export class Liaison extends Attendant {
  readonly told: Told = {};
  readonly services: RunServices;
  readonly #attempt: Omit<Attempt, 'worktree'>;

  constructor(attempt: Omit<Attempt, 'worktree'>, run: Pick<DeskOptions, 'runId' | 'scope' | 'permissions'>) {
    const { shift, site, claim, contact } = attempt;
    const { store, owner, board, options, emit } = shift;
    const { key, repositoryLocalPath, repositoryRemoteUrl } = claim.task;
    // Made anew each time, since a login may have been refreshed.
    const scrub = (text: string): string => scrubberFor(attempt)(text);
    super({
      ...run,
      ...{ store, owner, board, taskKey: key, scrub },
      waitMs: options.answerWaitMs ?? site.config.answerSeconds * 1000,
      waitsInFull: options.answerWaitMs !== undefined,
      hold: () => contact.hold(),
      onWaiting: (waiting) => contact.remark(waiting ? 'Waiting for a person' : undefined, true),
      onAsked: (request) => emit(askedEvent(request)),
      onSettled: (request) => this.#settled(request),
      onUnanswered: () => {
        contact.overdue = this.desk;
      },
    });
    this.#attempt = attempt;
    this.services = {
      current: () => currentCard(attempt),
      report: async (kind, text) => this.#report(kind, this.hear(kind, text)),
      ask: this.desk.ask,
      propose: proposals(board, shift.project.id, {
        from: `while it ${claim.review ? 'reviewed' : 'worked on'} ${key}`,
        scrub,
        repository: { repositoryLocalPath, repositoryRemoteUrl },
      }),
    };
  }

  #report(kind: keyof typeof REPLIES, text: string): string {
    const { shift, claim, contact } = this.#attempt;
    if (kind !== 'progress') this.told.ending = this.ending;
    else {
      shift.emit({ type: 'progress', task: claim.task.key, text: oneLine(text, 500) });
      if (!this.isWaiting) contact.remark(oneLine(text), false);
    }
    return claim.review && kind === 'done' ? TO_A_REVIEWER : REPLIES[kind];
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
