import { z } from 'zod';
import { endAccept, openAccepts, requestAccept, takeAccept } from '../../board/embedded/accepts.ts';
import { note, text } from '../fields.ts';
import { route } from '../route.ts';
import { cardWrite } from './cards.ts';

const RESULT = { assignee: text, outcome: z.enum(['failed', 'released']), error: note };

export const ACCEPT_ROUTES = [
  cardWrite('POST /api/board/:card/accept', {}, (card, { store, caller }) => requestAccept(store, card, caller.name)),
  route('GET /api/accepts', { projectId: text, worker: text }, ({ store, caller, input }) => ({
    items: openAccepts(store, caller.project(input.projectId).id, input.worker),
  })),
  cardWrite('POST /api/board/:card/accept/claim', { assignee: text }, (card, { store, input }) =>
    takeAccept(store, card, input.assignee),
  ),
  cardWrite('POST /api/board/:card/accept/result', RESULT, (card, { store, input }) => endAccept(store, card, input)),
];
