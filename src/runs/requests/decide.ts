import { type Board, BoardError } from '../../board/board.ts';
import { cleanMessage, cleanNote } from '../../board/clean.ts';
import { record } from '../../board/embedded/history.ts';
import { timestamp } from '../../board/embedded/rows.ts';
import { matchCards } from '../../board/embedded/tasks.ts';
import type { Card } from '../../board/records.ts';
import { type Decision, type InboxRequest, isDismissible, isOpen, REQUEST_LIMITS } from '../../board/requests.ts';
import { ring, ringAll, ringServers } from '../../store/owners.ts';
import type { Store } from '../../store/store.ts';
import { oneLine } from '../../text/plain.ts';
import { covers, grantOf, isCompound } from './coverage.ts';
import { isQuestionOf } from './listing.ts';
import { withdrawOrphans } from './orphans.ts';
import { closeRequest, readRequest, type StoredRequest, shown } from './records.ts';
import { resumeSession } from './resume.ts';
import { addRule } from './rules.ts';
import { describeEnding } from './wording.ts';

export interface Decider {
  store: Store;
  board: Pick<Board, 'id' | 'card' | 'answer'>;
  /** The person's name. */
  by: string;
}

/** `effect`: what the decision sets going. A `session` needs the daemon, which the caller wakes. */
export interface Decided {
  item: InboxRequest;
  effect: 'run' | 'card' | 'session' | 'none';
}

const FITS = {
  question: { statuses: ['answered'], use: 'answer ID TEXT' },
  permission: { statuses: ['allowed', 'denied'], use: 'allow ID, or: vp inbox deny ID' },
  notice: { statuses: ['dismissed'], use: 'dismiss ID' },
};

/** Records a person's decision on a request in this store, and tells whoever waits for it. */
export async function decide(decider: Decider, { id }: StoredRequest, given: Decision): Promise<Decided> {
  const { store, by } = decider;
  await withdrawOrphans(store);
  const request = readRequest(store, id) as StoredRequest;
  const decision = checked(request, given);
  if (request.status === 'parked' && request.taskKey) return answerParkedCard(decider, request, decision);
  const effect = store.transaction(() => apply(store, readRequest(store, id) as StoredRequest, decision, by));
  // A new rule may cover what other runs wait for, and a daemon tells a served board of a request that has no run.
  const concernsAll = (decision.status === 'allowed' && decision.lasting === 'always') || effect !== 'run';
  await Promise.all([concernsAll ? ringAll(store) : request.owner && ring(store, request.owner), ringServers(store)]);
  return { item: shown(readRequest(store, id) as StoredRequest), effect };
}

function apply(store: Store, request: StoredRequest, decision: Decision, by: string): Decided['effect'] {
  const { id, status, aliveUntil, machine, taskKey } = shown(request);
  if (status === 'waiting' && aliveUntil && aliveUntil < timestamp())
    throw new BoardError(
      'conflict',
      `The run that asked has not been heard from, so request ${id} cannot be decided. Check ${machine}.`,
    );
  if (!closeRequest(store, request.id, { ...decision, closedBy: by }))
    throw new BoardError(
      'conflict',
      status === 'parked'
        ? `Request ${id} has just been parked. Answer it again.`
        : `Request ${id} is closed. ${describeEnding(request)}`,
    );
  if (decision.status === 'allowed' && decision.lasting === 'always')
    addRule(store, request, grantOf({ ...request, pattern: decision.pattern }), by);
  if (decision.status !== 'answered') return status === 'waiting' ? 'run' : 'none';
  if (status === 'parked') return request.filedBy ? 'run' : resumeSession(store, request, decision.answer);
  // For the reviewer and later attempts. An event of the kind `question` would read as the end of the claim.
  const [card] = request.board === 'embedded' && taskKey ? matchCards(store, taskKey, undefined) : [];
  const message = `${decision.answer}\n\n(The agent had asked: ${oneLine(request.text, 1000)})`;
  if (card) record(store, card, { kind: 'answer', actor: by, message });
  return 'run';
}

/** Answers the question that blocks a card, however it was asked. */
export async function answerCard({ store, board, by }: Decider, task: string, answer: string): Promise<Card> {
  const card = await board.answer(task, answer);
  const sql = `UPDATE requests SET status = 'answered', answer = ?, closedBy = ? WHERE status = 'parked'
    AND rowid = (SELECT max(rowid) FROM requests WHERE taskKey = ? AND board = ? AND kind = 'question')`;
  store.run(sql, answer, by, card.key, board.id);
  return card;
}

async function answerParkedCard(decider: Decider, request: StoredRequest, decision: Decision): Promise<Decided> {
  const { board, by } = decider;
  const { taskKey = '' } = request;
  if (request.board !== board.id)
    throw new BoardError('conflict', `${taskKey} is on another board (${request.board}). Answer it there.`);
  const { answer } = decision as Extract<Decision, { status: 'answered' }>;
  if (!isQuestionOf(await board.card(taskKey), request))
    throw new BoardError('conflict', `${taskKey} no longer asks this question. See it with: vp board show ${taskKey}`);
  await answerCard(decider, taskKey, answer);
  return { item: { ...shown(request), status: 'answered', answer, closedBy: by }, effect: 'card' };
}

function checked(request: StoredRequest, decision: Decision): Decision {
  const { id, kind, tool, text } = shown(request);
  const invalid = (message: string): BoardError => new BoardError('invalid', message);
  if (decision.status === 'dismissed' && isDismissible(request)) return decision;
  if (!FITS[kind].statuses.includes(decision.status))
    throw invalid(`Request ${id} is a ${kind}. Use: vp inbox ${FITS[kind].use.replaceAll('ID', id)}`);
  if (decision.status === 'denied') return { status: 'denied', answer: cleanNote(decision.answer) };
  if (decision.status === 'answered') {
    const answer = cleanMessage('answer', decision.answer);
    if (answer.length <= REQUEST_LIMITS.answer) return { status: 'answered', answer };
    throw invalid(`An answer holds at most ${REQUEST_LIMITS.answer} characters, not ${answer.length}. Shorten it.`);
  }
  if (decision.status !== 'allowed' || decision.pattern === undefined || !isOpen(request)) return decision;
  const { pattern, lasting } = decision;
  if (lasting === 'once') throw invalid('A pattern needs an approval that lasts: for this run, or always.');
  if (covers(grantOf({ tool, text, pattern }), tool, text)) return decision;
  throw invalid(
    pattern.includes('*') && isCompound(text)
      ? `A wildcard never covers a compound command, and request ${id} is one. Allow it without a pattern.`
      : `The pattern "${oneLine(pattern)}" does not cover what request ${id} asks for: ${oneLine(text)}`,
  );
}
