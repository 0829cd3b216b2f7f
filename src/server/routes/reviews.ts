import { renewReview } from '../../board/embedded/claims.ts';
import { cancelReview, readReviewState } from '../../board/embedded/reviews.ts';
import { approveByHand, submitReview } from '../../board/embedded/verdicts.ts';
import { leaseSeconds, note, optional, sha, text, verdict } from '../fields.ts';
import { route } from '../route.ts';
import { cardWrite } from './cards.ts';

const JUDGEMENT = { assignee: text, verdict, headSha: optional(sha), note };

export const REVIEW_ROUTES = [
  route('GET /api/board/:card/reviews', {}, ({ store, caller, param }) =>
    readReviewState(store, caller.card(param('card'))),
  ),
  route('POST /api/board/:card/review', JUDGEMENT, ({ store, caller, param, input }) =>
    submitReview(store, caller.card(param('card')).key, input),
  ),
  route('POST /api/board/:card/review/renew', { assignee: text, leaseSeconds }, ({ store, caller, param, input }) => ({
    item: renewReview(store, caller.card(param('card')), input.assignee, input.leaseSeconds),
  })),
  route('POST /api/board/:card/reviews/:review/cancel', { reason: note }, ({ store, caller, param, input }) => {
    const card = caller.card(param('card'));
    cancelReview(store, card, param('review'), input.reason, caller.name);
    return readReviewState(store, card);
  }),
  cardWrite('POST /api/board/:card/approve', { note }, (card, { store, caller, input }) =>
    approveByHand(store, card, caller.name, input.note),
  ),
];
