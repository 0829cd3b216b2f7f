// The routes for answers, rework and verdicts, which only the newer revision has.
import { int, note, optional, parse, sha, text, verdict } from './http-board-schema.js';
import { refuse } from './http-board-state.js';

export function reviewRoutes(board) {
  function giveFeedback(card, actor, feedback) {
    board.endReviews(board.openReviews(card), 'the task was sent back', actor);
    board.log(card, 'feedback', actor, feedback);
  }

  const effects = {
    approve(card, { assignee, note }) {
      board.log(card, 'approved', assignee, `Approved by ${assignee}`, note);
      if (board.judges(card, 'approve').length < board.projectOf(card).requiredApprovals) return;
      board.endReviews(board.openReviews(card), 'the task was approved', assignee);
      board.touch(card, { column: 'pr_ready', reviewRounds: 0 });
    },
    rework(card, { assignee, note }) {
      board.log(card, 'rework_requested', assignee, `Rework requested by ${assignee}`);
      giveFeedback(card, assignee, note);
      const rounds = (card.reviewRounds ?? 0) + 1;
      board.touch(card, { reviewRounds: rounds, attempts: 0 });
      if (rounds < board.projectOf(card).maxReviewRounds) return board.touch(card, { column: 'planned' });
      const blockedReason = `Sent back in ${rounds} review round${rounds === 1 ? '' : 's'}: ${note}`;
      board.touch(card, { blockedAt: board.stamp(), blockedReason });
    },
    needs_input(card, { assignee, note }) {
      board.endReviews(board.openReviews(card), `${assignee} asked a question`, assignee);
      board.ask(card, assignee, note);
    },
  };

  return {
    'POST /api/board/*/answer': ({ body }, reference) => {
      const { answer } = parse(body, { answer: text });
      const card = board.card(reference);
      if (!card.question) refuse(409, 'The task has no open question');
      board.log(card, 'answer', 'Runner', answer);
      return { item: board.showCard(board.unblock(card, { attempts: 0 })) };
    },

    'POST /api/board/*/rework': ({ body }, reference) => {
      const { feedback } = parse(body, { feedback: text });
      const card = board.card(reference);
      if (!['review', 'pr_ready'].includes(card.column)) refuse(409, 'The task is not in review');
      giveFeedback(card, 'Runner', feedback);
      return { item: board.showCard(board.unblock(card, { column: 'planned', attempts: 0 })) };
    },

    'POST /api/board/*/review': ({ body }, reference) => {
      const request = parse(body, { assignee: text, verdict, headSha: optional(sha), note });
      const { assignee, headSha } = request;
      const is = (...verdicts) => verdicts.includes(request.verdict);
      if (is('rework', 'needs_input') && !request.note) refuse(400, 'This verdict needs a note');
      const card = board.card(reference);
      const review = board.liveReview(card, assignee) ?? refuse(409, `The task is not under review by ${assignee}`);
      if (review.headSha && !headSha && is('approve', 'rework')) refuse(400, 'This verdict needs headSha');
      if (review.headSha && headSha && headSha.toLowerCase() !== review.headSha) refuse(409, 'The head differs');
      const isClosed = card.blockedAt || board.taskById(card.ideaId).status === 'denied';
      if (isClosed && !is('failed', 'released')) refuse(409, 'The task is blocked or denied');
      board.touch(review, { open: false, endedAt: board.stamp(), verdict: request.verdict, feedback: request.note });
      if (effects[request.verdict]) effects[request.verdict](card, request);
      else board.log(card, 'review_ended', assignee, `Review by ${assignee} ${request.verdict}`, request.note);
      return board.showReviews(card);
    },

    'GET /api/board/*/reviews': (_, reference) => board.showReviews(board.card(reference)),

    'PATCH /api/projects/*/settings': ({ body }, reference) => {
      const limits = parse(body, { requiredApprovals: optional(int(1, 5)), maxReviewRounds: optional(int(1, 10)) });
      const project = board.project(reference);
      for (const [name, value] of Object.entries(limits)) project[name] = value ?? project[name];
      return { item: project };
    },
  };
}
