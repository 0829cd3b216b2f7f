import type { Person } from '../../agents/agent.ts';
import { cleanNote } from '../../board/clean.ts';
import { timestamp } from '../../board/embedded/rows.ts';
import { type InboxRequest, REQUEST_LIMITS } from '../../board/requests.ts';
import { oneLine, plain, visible } from '../../text/plain.ts';
import type { Scrub } from '../../text/redact.ts';
import type { Scope } from '../scope.ts';
import { covers, type Grant, grantOf } from './coverage.ts';
import { closeRequest, type NewRequest, type StoredRequest, seemsAway } from './records.ts';
import { applyRules, ruleFor } from './rules.ts';
import { type Post, Vigil } from './vigil.ts';
import { describeEnding, describeRequest } from './wording.ts';

export interface DeskOptions extends Post {
  runId: string;
  scope: Scope;
  taskKey?: string;
  sessionId?: string;
  permissions: 'auto' | 'ask';
  /** May be 0 or Infinity. */
  waitMs: number;
  /** The wait was chosen for this very command, so it is not cut when nobody seems to be there. */
  waitsInFull?: boolean;
  scrub?: Scrub;
  /** Whether any request holds the run up. */
  onWaiting(waiting: boolean): void;
  /** A request now waits for a person. */
  onAsked?(request: InboxRequest): void;
  /** A request that was waiting no longer does, and its status says why. */
  onSettled?(request: InboxRequest): void;
  /** Nobody answered a question in time. End the run: its agent gets no reply. */
  onUnanswered(request: InboxRequest): void;
}

export interface Desk extends Person {
  /** Withdraws what still waits. Call it once the agent is dead. */
  close(): Promise<void>;
  /**
   * A card's unanswered question can still be answered until this is called, once the card itself has it (`parked`) or
   * never will. Returns an answer that came meanwhile. A session's is parked at once, and needs no such call.
   */
  release(status: 'parked' | 'withdrawn'): Promise<string | undefined>;
}

type Asking = Pick<InboxRequest, 'kind' | 'text' | 'choices' | 'tool'>;

const MOST_AT_ONCE = 10;
const WAIT_WHEN_AWAY_MS = 60_000;
/** After this many unanswered in a row nobody is there, and waiting for each further one would use up the night. */
const MOST_UNANSWERED = 2;
const NOBODY_APPROVED =
  'Nobody approved this in time. Carry on without it if you can, and otherwise say what you need.';

/** Puts one run's questions and permission requests to a person. It costs nothing until the first. */
export function openDesk(options: DeskOptions): Desk {
  const { store, scope, runId, taskKey, sessionId, waitMs, scrub = plain, note } = options;
  const closing = new AbortController();
  const waiting = new Set<Vigil>();
  const chores = new Set<Promise<unknown>>();
  const grants: Grant[] = [];
  let overdue: Vigil | undefined;
  let isParked = false;
  let unanswered = 0;

  return {
    ask: (question) => track(ask(question)),
    permit: options.permissions === 'ask' ? (call) => track(permit(call)) : undefined,
    async close() {
      closing.abort();
      while (chores.size > 0) await Promise.allSettled(chores);
    },
    async release(status) {
      const vigil = overdue;
      overdue = undefined;
      return (await vigil?.end(status))?.answer;
    },
  };

  async function ask({ text, choices = [] }: Parameters<Desk['ask']>[0]): Promise<string | undefined> {
    const question = cleanNote(scrub(text), REQUEST_LIMITS.text);
    if (!question || isBusy()) return undefined;
    const offered = [...new Set(choices.map((choice) => oneLine(scrub(choice), REQUEST_LIMITS.choice)))].filter(
      Boolean,
    );
    const vigil = await put({ kind: 'question', text: question, choices: offered.slice(0, REQUEST_LIMITS.choices) });
    const { request } = vigil;
    if (request.status !== 'waiting' || closing.signal.aborted || isParked) return settle(vigil, 'withdrawn').answer;
    isParked = true;
    note?.(describeEnding({ ...request, status: 'parked' }));
    if (taskKey) overdue = vigil;
    else void track(vigil.end(sessionId ? 'parked' : 'expired'));
    options.onUnanswered(request);
    // A reply would send the agent on, to decide for itself in the moments that it has left.
    if (!closing.signal.aborted) await new Promise((resolve) => closing.signal.addEventListener('abort', resolve));
    return undefined;
  }

  async function permit(call: { tool: string; detail: string }): Promise<{ allow: boolean; message?: string }> {
    // Never cut and nothing dropped, since a person approves what they see.
    const text = scrub(visible(call.detail.toWellFormed()));
    const tool = oneLine(call.tool, REQUEST_LIMITS.tool);
    if (isGranted({ tool, text }) || ruleFor(store, { ...scope, tool, text })) return { allow: true };
    if (text.length > REQUEST_LIMITS.detail) {
      return {
        allow: false,
        message: `Nobody can be asked to approve over ${REQUEST_LIMITS.detail} characters. Split it up.`,
      };
    }
    if (isBusy() || unanswered >= MOST_UNANSWERED) {
      note?.(`Denied without waiting: ${describeRequest({ kind: 'permission', tool, text })}`);
      return { allow: false, message: NOBODY_APPROVED };
    }
    const vigil = await put({ kind: 'permission', tool, text, choices: [] });
    const request = settle(vigil, closing.signal.aborted ? 'withdrawn' : 'expired');
    unanswered = request.status === 'expired' ? unanswered + 1 : 0;
    if (request.status === 'denied')
      return {
        allow: false,
        message: request.answer ? `A person denied this: ${request.answer}` : 'A person denied this.',
      };
    if (request.status !== 'allowed') return { allow: false, message: NOBODY_APPROVED };
    // A lasting rule is not copied here, so that its removal is felt at once.
    if (request.lasting === 'run') grants.push(grantOf(request));
    for (const other of waiting) other.wake();
    return { allow: true };
  }

  async function put(asking: Asking): Promise<Vigil> {
    const ms = !options.waitsInFull && seemsAway(store, scope) ? Math.min(waitMs, WAIT_WHEN_AWAY_MS) : waitMs;
    const expiresAt = Number.isFinite(ms) ? timestamp(ms / 1000) : undefined;
    const request: NewRequest = { ...scope, ...asking, status: 'waiting', runId, taskKey, sessionId, expiresAt };
    const vigil = new Vigil(options, request);
    if (waiting.add(vigil).size === 1) options.onWaiting(true);
    try {
      await vigil.filed;
      if (vigil.request.status === 'waiting' && !closing.signal.aborted) {
        note?.(`Waiting for a person (vp inbox, ${vigil.request.id}): ${describeRequest(asking)}`);
        if (waitMs > 0) options.onAsked?.(vigil.request);
      }
      await vigil.wait(closing.signal, review);
      return vigil;
    } finally {
      if (waiting.delete(vigil) && waiting.size === 0) options.onWaiting(false);
    }
  }

  /** Another request's approval may cover this one. */
  function review(request: StoredRequest): void {
    applyRules(store, request);
    if (isGranted(request))
      closeRequest(store, request.id, { status: 'allowed', lasting: 'once', closedBy: 'a rule of this run' });
  }

  /** The agent has its reply at once, and the board is told meanwhile. */
  function settle(vigil: Vigil, otherwise: 'expired' | 'withdrawn'): InboxRequest {
    void track(vigil.end(otherwise));
    const { request } = vigil;
    if (!closing.signal.aborted) note?.(describeEnding(request));
    options.onSettled?.(request);
    return request;
  }

  function isGranted({ tool, text }: Pick<InboxRequest, 'tool' | 'text'>): boolean {
    return grants.some((grant) => covers(grant, tool, text));
  }

  function isBusy(): boolean {
    return closing.signal.aborted || isParked || waiting.size >= MOST_AT_ONCE;
  }

  function track<Result>(chore: Promise<Result>): Promise<Result> {
    const forget = (): void => void chores.delete(chore);
    chores.add(chore);
    chore.then(forget, forget);
    return chore;
  }
}
