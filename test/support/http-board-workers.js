// The routes for workers and the controls over them.
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { lease, mode, note, optional, parse, string, text } from './http-board-schema.js';
import { refuse } from './http-board-state.js';

const DAY_MS = 86_400_000;

export function workerRoutes(board) {
  const { heartbeatSeconds } = board.settings;
  const find = (id) => board.workers.find((worker) => worker.id === id) ?? refuse(404, 'Worker not found');
  const silence = (worker) => board.now() - Date.parse(worker.lastSeenAt);
  const drop = (unwanted) => {
    board.workers = board.workers.filter((worker) => !unwanted(worker));
  };

  function renew(worker, seconds = board.settings.leaseSeconds) {
    for (const card of board.claimsOf(worker))
      if (board.holds(card, worker.name)) card.claimExpiresAt = board.stamp(seconds);
    for (const review of board.reviewsBy(worker))
      if (board.liveReview(review, worker.name)) review.leaseExpiresAt = board.stamp(seconds);
  }

  function retire(worker) {
    worker.stoppedAt ??= board.stamp();
    if (board.newer) drop((other) => other === worker);
  }

  function signOff(worker) {
    for (const card of worker.stoppedAt ? [] : board.claimsOf(worker)) {
      board.endClaim(card, 'planned');
      board.log(card, 'released', worker.name, 'Released', `${worker.name} signed off`);
    }
    board.endReviews(board.reviewsBy(worker), `${worker.name} signed off`, worker.name);
    retire(worker);
    return { item: board.showWorker(worker) };
  }

  function instructions(worker, reference, task) {
    const { pausedAt, pauseReason = 'Automation is paused from the board' } = board.projectOf(worker);
    const card = task && board.cardOf(task);
    const lost = reference && !board.holds(card, worker.name) && !board.liveReview(card, worker.name);
    const reason = (task && board.eventsOf(task)[0]?.message) ?? 'The task is not claimed';
    return [
      pausedAt && { type: 'pause', reason: pauseReason },
      worker.stopRequestedAt && { type: 'stop', reason: 'Stopped from the board' },
      lost && { type: 'cancel', reason, taskId: task?.id ?? reference, taskKey: task && board.keyOf(task) },
    ].filter(Boolean);
  }

  return {
    'POST /api/workers': ({ body }) => {
      const additions = board.newer && { mode, instance: note, replace: optional(z.boolean()) };
      const shape = {
        projectId: text,
        name: text,
        agent: string.default(''),
        machine: string.default(''),
        ...additions,
      };
      const { replace, ...fields } = parse(body, shape);
      const projectId = board.project(fields.projectId).id;
      drop((other) => other.projectId === projectId && silence(other) > 7 * DAY_MS);
      const old = board.workers.find(
        (other) => other.projectId === projectId && other.name === fields.name && !other.stoppedAt,
      );
      if (board.newer && old && board.isOnline(old) && !replace) refuse(409, `Worker ${old.name} is already connected`);
      if (old) retire(old);
      const times = { startedAt: board.stamp(), lastSeenAt: board.stamp(), stopRequestedAt: old?.stopRequestedAt };
      const worker = {
        id: randomUUID(),
        ...fields,
        projectId,
        status: 'idle',
        ...times,
        ...(board.newer && { mode: fields.mode ?? 'implement' }),
      };
      board.workers.push(worker);
      renew(worker);
      return { item: board.showWorker(worker), instructions: [], heartbeatSeconds };
    },

    'POST /api/workers/*/heartbeat': ({ body }, id) => {
      const beat = parse(body, {
        status: z.enum(['idle', 'working', 'paused']),
        statusReason: note,
        task: optional(text),
        step: optional(z.enum(['preparing_workspace', 'agent_running', 'verifying', 'handing_over'])),
        leaseSeconds: lease,
      });
      if (beat.status === 'paused' && !beat.statusReason) refuse(400, 'A paused worker must give a reason');
      const reference =
        beat.status === 'working' ? (beat.task ?? refuse(400, 'A working worker must name its task')) : undefined;
      const worker = find(id);
      if (worker.stoppedAt) refuse(409, 'The worker has signed off');
      const task = reference && board.matches(reference).length > 0 ? board.task(reference) : undefined;
      if (task && task.projectId !== worker.projectId) refuse(400, 'The task is in another project');
      Object.assign(worker, {
        status: reference && !task ? 'idle' : beat.status,
        statusReason: beat.statusReason,
        taskStartedAt: task && (worker.taskId === task.id ? worker.taskStartedAt : board.stamp()),
        taskId: task?.id,
        taskKey: task && board.keyOf(task),
        taskTitle: task?.title,
        step: task && beat.step,
        lastSeenAt: board.stamp(),
      });
      renew(worker, beat.leaseSeconds);
      return { item: board.showWorker(worker), heartbeatSeconds, instructions: instructions(worker, reference, task) };
    },

    'POST /api/workers/*/sign-off': (_, id) => signOff(find(id)),

    'POST /api/workers/*/stop': (_, id) => {
      const worker = find(id);
      if (!board.isOnline(worker)) return signOff(worker);
      worker.stopRequestedAt ??= board.stamp();
      return { item: board.showWorker(worker) };
    },

    'GET /api/workers/*': (_, id) => ({ item: board.showWorker(find(id)) }),

    'GET /api/workers': ({ query }) => {
      const project = query.has('projectId') ? board.project(query.get('projectId')) : undefined;
      const items = board.workers
        .filter((worker) => (!project || worker.projectId === project.id) && silence(worker) <= DAY_MS)
        .sort((a, b) => board.isOnline(b) - board.isOnline(a) || a.name.localeCompare(b.name))
        .map(board.showWorker);
      return { items, automation: project && board.showAutomation(project) };
    },

    'GET /api/projects/*/automation': (_, reference) => board.showAutomation(board.project(reference)),

    'POST /api/projects/*/automation/pause': ({ body = {} }, reference) => {
      const { reason } = parse(body, { reason: note });
      const project = board.project(reference);
      return board.showAutomation(
        Object.assign(project, { pausedAt: project.pausedAt ?? board.stamp(), pauseReason: reason }),
      );
    },

    'POST /api/projects/*/automation/resume': (_, reference) =>
      board.showAutomation(Object.assign(board.project(reference), { pausedAt: undefined, pauseReason: undefined })),
  };
}
