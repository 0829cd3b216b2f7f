import { z } from 'zod';
import { claim, renewClaim } from '../../board/embedded/claims.ts';
import { handOver, release } from '../../board/embedded/endings.ts';
import { readWholeCard } from '../../board/embedded/tasks.ts';
import { int, leaseSeconds, mode, note, optional, sha, text } from '../fields.ts';
import { route } from '../route.ts';
import { cardWrite } from './cards.ts';

const CLAIM = {
  projectId: text,
  assignee: text,
  mode: optional(mode),
  task: optional(text),
  labels: z.array(text).default([]),
  minReadiness: optional(int(1, 10)),
  exclude: z.array(text).max(50).default([]),
  leaseSeconds,
};
const HAND_OVER = { assignee: text, branchName: optional(text), headSha: optional(sha), note };
const RELEASE = {
  assignee: text,
  outcome: optional(z.enum(['failed', 'blocked', 'released', 'needs_input'])).transform(
    (outcome) => outcome ?? 'failed',
  ),
  note,
  maxAttempts: optional(int(1, 100)),
};

export const CLAIM_ROUTES = [
  route('POST /api/board/claim', CLAIM, ({ store, caller, input }) => {
    const project = caller.project(input.projectId).id;
    const reply = claim(store, { ...input, project, task: input.task && caller.task(input.task).ideaId });
    if (!reply.claimed) return reply;
    const { task, card, review } = reply;
    return { claimed: true, item: { task, card: readWholeCard(store, card), review }, review };
  }),
  cardWrite('POST /api/board/:card/renew', { assignee: text, leaseSeconds }, (card, { store, input }) =>
    renewClaim(store, card, input.assignee, input.leaseSeconds),
  ),
  cardWrite('POST /api/board/:card/handover', HAND_OVER, (card, { store, input }) => handOver(store, card.key, input)),
  cardWrite('POST /api/board/:card/release', RELEASE, (card, { store, input }) => release(store, card.key, input)),
];
