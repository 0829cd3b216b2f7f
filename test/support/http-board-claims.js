// The routes for claims, reports and history.
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { int, lease, mode, note, optional, parse, sha, string, text, verdict } from './http-board-schema.js';
import { refuse, same } from './http-board-state.js';

export function claimRoutes(board) {
  const expiry = (seconds) => board.stamp(seconds ?? board.settings.leaseSeconds);
  const claimed = (task) => ({
    claimed: true,
    item: { task: board.showTask(task, true), card: board.showCard(board.cardOf(task), true) },
  });

  const asks = board.newer ? ['needs_input'] : [];

  function skip(task, { mode, assignee, labels, minReadiness = 0 }) {
    const card = board.cardOf(task);
    if (card?.column !== (mode === 'review' ? 'review' : 'planned')) return 'in another column';
    if (card.blockedAt) return 'blocked';
    if (task.status === 'denied') return 'denied';
    if (mode === 'review') {
      const { approvals, openReviews, requiredApprovals } = board.showReviews(card);
      if (!card.branchName) return 'without a branch';
      if (board.liveReview(card, assignee)) return 'under review by this name';
      if (board.judges(card, 'approve', 'rework', 'failed').includes(assignee)) return 'judged by this name';
      if (approvals + openReviews >= requiredApprovals) return 'in need of no more reviews';
    } else {
      if (task.assignee) return 'assigned';
      if (board.blockedBy(task).length > 0) return 'waiting for dependencies';
    }
    if (!labels.every((label) => task.labels.some((own) => same(own, label)))) return 'missing a label';
    return (task.readinessScore ?? 0) < minReadiness ? 'not ready enough' : undefined;
  }

  function startReview(task, { assignee: reviewer, leaseSeconds }) {
    const card = board.cardOf(task);
    const subject = { ideaId: task.id, taskKey: board.keyOf(task), projectId: task.projectId, headSha: card.headSha };
    board.reviews.push({ ...board.born(), ...subject, reviewer, leaseExpiresAt: expiry(leaseSeconds), open: true });
    board.log(card, 'review_started', reviewer, `Review started by ${reviewer}`);
    return board.reviews.at(-1);
  }

  function held(reference, assignee) {
    const card = board.card(reference);
    if (board.holds(card, assignee)) return card;
    return refuse(409, `Task ${board.keyOf(board.taskById(card.ideaId))} is not claimed by ${assignee}`);
  }

  return {
    'POST /api/board/claim': ({ body }) => {
      const request = parse(body, {
        projectId: text,
        assignee: text,
        task: optional(text),
        labels: z.array(text).default([]),
        minReadiness: optional(int(1, 10)),
        exclude: z.array(text).max(50).default([]),
        leaseSeconds: lease,
        ...(board.newer && { mode }),
      });
      const { assignee } = request;
      const reviewing = request.mode === 'review';
      const project = board.project(request.projectId);
      board.sweep(project);
      const named = request.task && board.task(request.task);
      if (named && named.projectId !== project.id) refuse(400, 'The task is in another project');
      const own = named && reviewing && board.liveReview(board.cardOf(named), assignee);
      if (own)
        return { ...claimed(named), review: Object.assign(own, { leaseExpiresAt: expiry(request.leaseSeconds) }) };
      if (named && !reviewing && board.holds(board.cardOf(named), assignee)) {
        board.cardOf(named).claimExpiresAt = expiry(request.leaseSeconds);
        return claimed(named);
      }
      if (project.pausedAt) {
        const reason = `Automation of ${project.key} is paused${project.pauseReason ? `: ${project.pauseReason}` : ''}`;
        return { claimed: false, paused: true, reason };
      }
      if (named && skip(named, request))
        refuse(409, `Task ${board.keyOf(named)} cannot be claimed: ${skip(named, request)}`);
      const excluded = request.exclude.flatMap((reference) => board.matches(reference));
      const task =
        named ?? board.workOrder(project).find(({ task }) => !excluded.includes(task) && !skip(task, request))?.task;
      if (!task)
        return { claimed: false, reason: `No ${reviewing ? 'task in review' : 'planned task'} can be claimed` };
      if (reviewing) return { ...claimed(task), review: startReview(task, request) };
      const times = { claimedAt: board.stamp(), claimExpiresAt: expiry(request.leaseSeconds) };
      const card = board.touch(board.cardOf(task), { column: 'in_progress', assignee, ...times });
      board.log(card, 'claimed', assignee, `Claimed by ${assignee}`);
      return claimed(board.touch(task, { assignee }));
    },

    'POST /api/board/*/renew': ({ body }, reference) => {
      const { assignee, leaseSeconds } = parse(body, { assignee: text, leaseSeconds: lease });
      return {
        item: board.showCard(Object.assign(held(reference, assignee), { claimExpiresAt: expiry(leaseSeconds) })),
      };
    },

    'POST /api/board/*/handover': ({ body }, reference) => {
      const additions = board.newer && { headSha: optional(sha) };
      const request = parse(body, { assignee: text, branchName: optional(text), note, ...additions });
      const card = held(reference, request.assignee);
      board.endClaim(card, 'review');
      Object.assign(card, { attempts: 0, branchName: request.branchName ?? card.branchName });
      if (board.newer) Object.assign(card, { headSha: request.headSha?.toLowerCase(), handedOverAt: board.stamp() });
      board.log(
        card,
        'handed_over',
        request.assignee,
        `Handed over to review on branch ${card.branchName}`,
        request.note,
      );
      return { item: board.showCard(card) };
    },

    'POST /api/board/*/release': ({ body }, reference) => {
      const outcome = optional(z.enum(['failed', 'blocked', 'released', ...asks]));
      const request = parse(body, { assignee: text, outcome, note, maxAttempts: optional(int(1, 100)) });
      if (['blocked', 'needs_input'].includes(request.outcome) && !request.note)
        refuse(400, 'A note is required to block a task');
      const card = held(reference, request.assignee);
      if ((request.outcome ?? 'failed') === 'failed') {
        board.countFailure(card, 'failed', request.assignee, request.note, request.maxAttempts);
      } else if (request.outcome === 'needs_input') {
        board.endClaim(card, 'planned');
        board.ask(card, request.assignee, request.note);
      } else {
        const blocked = request.outcome === 'blocked';
        board.endClaim(card, 'planned');
        if (blocked) Object.assign(card, { blockedAt: board.stamp(), blockedReason: request.note });
        board.log(card, request.outcome, request.assignee, blocked ? 'Blocked' : 'Released', request.note);
      }
      return { item: board.showCard(card) };
    },

    'POST /api/board/*/cancel': ({ body = {} }, reference) => {
      const { reason } = parse(body, { reason: note });
      const card = board.card(reference);
      if (board.openReviews(card).length > 0) {
        board.endReviews(board.openReviews(card), reason ? `cancelled: ${reason}` : 'cancelled', 'Runner');
        return { item: board.showCard(card) };
      }
      if (!card.claimedAt) refuse(409, 'The task is not claimed');
      board.log(card, 'cancelled', 'Runner', `Run by ${card.assignee} cancelled`, reason);
      board.endClaim(card, 'planned');
      return { item: board.showCard(card) };
    },

    'GET /api/ideas/*/history': (_, reference) => ({ items: board.eventsOf(board.task(reference)) }),

    'POST /api/ideas/*/runs': ({ body }, reference) => {
      const time = optional(z.iso.datetime({ offset: true }));
      const run = parse(body, {
        outcome: z.enum(['done', 'failed', 'timed_out', 'cancelled', 'usage_limit', ...asks]),
        ...(board.newer && { kind: mode, verdict: optional(verdict), feedback: note }),
        summary: string.default(''),
        commits: z
          .array(z.object({ sha, subject: string.default('') }))
          .max(200)
          .default([]),
        branchName: note,
        verifyCommand: note,
        agent: note,
        workerName: note,
        workerId: optional(text),
        verifyExitCode: optional(z.int()),
        verifyOutput: optional(z.string()),
        durationSeconds: optional(int(0)),
        failureReason: note,
        startedAt: time,
        finishedAt: time,
      });
      const ideaId = board.task(reference).id;
      if (run.workerId && !board.workers.some(({ id }) => id === run.workerId)) refuse(404, 'Worker not found');
      if ([run.verifyExitCode, run.durationSeconds].some((n = 0) => n !== (n | 0))) refuse(500, 'integer out of range');
      const output = [...(run.verifyOutput ?? '')];
      const omitted = output.length - 16_000;
      if (omitted > 0) output.splice(2000, omitted, `\n\n[… ${omitted} characters omitted …]\n\n`);
      const texts = {
        summary: cut(run.summary, 20_000),
        failureReason: run.failureReason && cut(run.failureReason, 4000),
        ...(board.newer && { kind: run.kind ?? 'implement', feedback: run.feedback && cut(run.feedback, 20_000) }),
      };
      const verify = { verifyOutput: output.join('') || undefined, verifyOutputTruncated: omitted > 0 };
      board.runs.unshift({ id: randomUUID(), ideaId, ...run, ...texts, ...verify, createdAt: board.stamp() });
      return { item: board.runs[0] };
    },

    'GET /api/ideas/*/runs': ({ query }, reference) => {
      const runs = board.runsOf(board.task(reference));
      if (!board.newer) return { items: runs };
      const { limit } = parse({ limit: Number(query.get('limit') ?? 20) }, { limit: int(1, 100) });
      const start = runs.findIndex(({ id }) => id === query.get('before')) + 1;
      if (query.has('before') && start === 0) refuse(400, 'Invalid cursor');
      const items = runs.slice(start, start + limit);
      return { items, nextCursor: start + limit < runs.length ? items.at(-1).id : undefined };
    },
  };
}

function cut(value, most) {
  const characters = [...value];
  return characters.length > most ? `${characters.slice(0, most).join('')}\n\n[… truncated …]` : value;
}
