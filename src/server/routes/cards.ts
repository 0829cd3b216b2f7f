import type { z } from 'zod';
import { editCard } from '../../board/embedded/cards.ts';
import { cancel } from '../../board/embedded/endings.ts';
import { cardsOnBoard } from '../../board/embedded/listings.ts';
import { answer, rework } from '../../board/embedded/remarks.ts';
import { type CardRow, readWholeCard } from '../../board/embedded/tasks.ts';
import { COLUMNS } from '../../board/records.ts';
import { column, expectedUpdatedAt, FILTER, note, optional, string, text } from '../fields.ts';
import { type Call, type Route, route } from '../route.ts';

const CHANGES = {
  column: optional(column),
  branchName: optional(string),
  details: optional(string),
  repositoryLocalPath: optional(string),
  repositoryRemoteUrl: optional(string),
  assignee: optional(string),
};

export const CARD_ROUTES = [
  route('GET /api/board', { ...FILTER, column: optional(column) }, ({ store, caller, input }) => {
    const cards = cardsOnBoard(store, { ...input, projectIds: caller.projectIds(input.projectId) });
    return { columns: Object.fromEntries(COLUMNS.map((name) => [name, cards.filter((card) => card.column === name)])) };
  }),
  route('GET /api/board/:card', {}, ({ store, caller, param }) => ({
    item: readWholeCard(store, caller.card(param('card'))),
  })),
  cardWrite('PATCH /api/board/:card', CHANGES, (card, { store, caller, input }) =>
    editCard(store, card, input, caller.name),
  ),
  cardWrite('POST /api/board/:card/cancel', { reason: note }, (card, { store, caller, input }) =>
    cancel(store, card, input.reason, caller.name),
  ),
  cardWrite('POST /api/board/:card/answer', { answer: text }, (card, { store, caller, input }) =>
    answer(store, card, input.answer, caller.name),
  ),
  cardWrite('POST /api/board/:card/rework', { feedback: text }, (card, { store, caller, input }) =>
    rework(store, card, input.feedback, caller.name),
  ),
];

/** A route that changes one card, unless the caller's copy is stale, and answers with it. */
export function cardWrite<Shape extends z.ZodRawShape>(
  line: Parameters<typeof route>[0],
  shape: Shape,
  write: (card: CardRow, call: Call<z.output<z.ZodObject<Shape>>>) => void,
): Route {
  return route(line, { ...shape, expectedUpdatedAt }, (untyped) => {
    const call = untyped as Call<z.output<z.ZodObject<Shape>> & { expectedUpdatedAt?: string }>;
    const card = call.caller.card(call.param('card'), call.input.expectedUpdatedAt);
    write(card, call);
    return { item: readWholeCard(call.store, card) };
  });
}
