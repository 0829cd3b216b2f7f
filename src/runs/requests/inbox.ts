// The inbox as a person at this machine has it: this store's requests, and those of the board in use.
import { type Board, isBoardError } from '../../board/board.ts';
import { PERSON } from '../../board/embedded/history.ts';
import type { Card } from '../../board/records.ts';
import { remoteInbox } from '../../board/remote/requests.ts';
import type { Decision, InboxRequest, Listing } from '../../board/requests.ts';
import type { Store } from '../../store/store.ts';
import { answerCard, type Decided, decide } from './decide.ts';
import { findRequest, isTaskKey, noSuchRequest } from './find.ts';
import { type Filter, listCardQuestions, listRequests, merge, questionsOf } from './listing.ts';
import { withdrawOrphans } from './orphans.ts';

/** A board that is away costs only its own part, and `onAway` hears why. */
export async function listInbox(
  store: Store,
  board: Board,
  { project, limit }: { project?: string; limit: number },
  onAway: (error: Error) => void,
): Promise<Listing> {
  const filter = { projects: project === undefined ? undefined : [project], limit };
  await withdrawOrphans(store);
  const theirs = await listOnBoard(store, board, filter).catch((error: unknown) => {
    if (!isBoardError(error, 'unavailable', 'unauthorized')) throw error;
    onAway(error);
    return [];
  });
  return merge([listRequests(store, filter), ...theirs], limit);
}

/** `reference` is the start of a request's id or, for an answer, a card's key. */
export async function decideInInbox(
  store: Store,
  board: Board,
  reference: string,
  decision: Decision,
): Promise<Decided> {
  const decided = await decideRequest(store, board, reference, decision);
  if (decided) return decided;
  if (!isTaskKey(reference) || decision.status !== 'answered') throw noSuchRequest(reference);
  return answered(await answerCard({ store, board, by: PERSON }, reference, decision.answer), decision.answer);
}

/** The same, for a request alone. Undefined when there is none such, here or on a served board. */
export async function decideRequest(
  store: Store,
  board: Board,
  reference: string,
  decision: Decision,
): Promise<Decided | undefined> {
  await withdrawOrphans(store);
  const own = findRequest(store, reference, { board: board.id });
  if (own) return decide({ store, board, by: PERSON }, own, decision);
  const inbox = await remoteInbox(board);
  const theirs = await inbox?.find(reference).catch((error: unknown) => {
    if (!isBoardError(error, 'not-found')) throw error;
  });
  if (!inbox || !theirs) return undefined;
  const item = await inbox.decide(theirs.id, decision);
  if (theirs.status === 'parked' && theirs.taskKey) return { item, effect: 'card' };
  return { item, effect: theirs.kind === 'notice' ? 'none' : 'run' };
}

export function answered({ key, updatedAt }: Card, answer: string): Decided {
  const about = { project: key.replace(/-\d+$/, ''), taskKey: key, createdAt: updatedAt };
  const item: InboxRequest = { id: key, kind: 'question', status: 'answered', text: '', choices: [], answer, ...about };
  return { item, effect: 'card' };
}

async function listOnBoard(store: Store, board: Board, filter: Filter): Promise<Listing[]> {
  if (!board.served) return [listCardQuestions(store, filter)];
  const inbox = await remoteInbox(board);
  if (inbox && !filter.projects) return [await inbox.list(filter)];
  const projects = (await board.projects()).filter(({ key }) => filter.projects?.includes(key) ?? true);
  return Promise.all(
    projects.map(async ({ id }) => {
      if (inbox) return inbox.list({ projectId: id, limit: filter.limit });
      const items = questionsOf(store, board.id, await board.cards(id));
      return { items, total: items.length };
    }),
  );
}
