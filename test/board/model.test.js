import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BoardError } from '../../src/board/board.ts';
import { holdClock, openEmbedded, openRemote } from './boards.js';

const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const key = fc.integer({ min: 1, max: 6 }).map((number) => `VP-${number}`);
const name = fc.constantFrom('a', 'a', 'b');
const column = fc.constantFrom('planned', 'planned', 'planned', 'done', 'done', 'ready', 'in_progress', 'review');
const labels = fc.subarray(['x', 'X', 'y']);
const manyLabels = labels.map((some) => [...some, ...'abcdef']);
const score = fc.integer({ min: 1, max: 10 });
const leaseSeconds = maybe(fc.constantFrom(30, 100));
const fields = fc.record({
  labels: maybe(fc.oneof(labels, manyLabels)),
  dependsOn: maybe(fc.array(key, { maxLength: 2 })),
  readiness: maybe(fc.record({ score, reason: fc.constant('Scored') })),
});
const request = fc.record({
  project: fc.constant('VP'),
  assignee: name,
  leaseSeconds,
  task: maybe(maybe(key)),
  labels: maybe(labels),
  minReadiness: maybe(maybe(score)),
  exclude: maybe(fc.array(key, { maxLength: 2 })),
});
const release = fc.record({
  outcome: fc.constantFrom('failed', 'failed', 'blocked', 'released', 'needs_input'),
  note: maybe(fc.constant('Why')),
  maxAttempts: maybe(fc.integer({ min: 1, max: 3 })),
});
const beat = fc.record({ status: fc.constantFrom('idle', 'working'), task: maybe(key), leaseSeconds });
const operation = (method, weight, ...values) => ({ weight, arbitrary: fc.tuple(fc.constant(method), ...values) });
const operations = fc.oneof(
  operation('add', 2, fields, column),
  operation('edit', 5, key, fields),
  operation('move', 5, key, column),
  operation('claim', 10, request),
  operation('release', 5, name, release),
  operation('handOver', 1, name),
  operation('cancel', 1, key),
  operation('pause', 1),
  operation('resume', 3),
  operation('register', 2, name, fc.boolean()),
  operation('heartbeat', 3, name, beat),
  operation('signOff', 1, name),
  operation('stopWorker', 1, name),
  operation('wait', 3, fc.constantFrom(29, 30, 61, 900)),
);

const reviewer = fc.constantFrom('a', 'b', 'c');
const head = fc.constantFrom('ABCD', 'beef', 'cafe', undefined);
const judgement = fc.record({
  verdict: fc.constantFrom('approve', 'approve', 'rework', 'rework', 'needs_input', 'failed', 'released'),
  note: fc.constantFrom('Why', 'Why', 'Why', undefined),
});
const limit = maybe(fc.integer({ min: 1, max: 3 }));
const limits = fc.record({ requiredApprovals: limit, maxReviewRounds: limit });
const reviewOperations = fc.oneof(
  { weight: 10, arbitrary: operations },
  operation('deliver', 8, head),
  operation('claim', 5, fc.record({ project: fc.constant('VP'), assignee: reviewer, mode: fc.constant('review') })),
  operation(
    'claim',
    5,
    request.map((values) => ({ ...values, mode: 'review' })),
  ),
  operation('judge', 14, reviewer, judgement, fc.constantFrom({}, {}, {}, { headSha: 'beef' }, { headSha: undefined })),
  operation('answer', 2, key, fc.constant('Yes')),
  operation('rework', 1, key, fc.constant('Again')),
  operation('setReviewLimits', 1, fc.constant('VP'), limits),
);

test.each([
  ['planning and claiming', operations],
  ['reviewing', reviewOperations],
])('any sequence of %s has the same results on the embedded board and over HTTP', async (_, step) => {
  const wait = holdClock();
  const property = fc.asyncProperty(fc.array(step, { minLength: 50, maxLength: 70 }), limits, async (steps, first) => {
    const drivers = [drive(await openEmbedded()), drive(await openRemote({ revision: 'newer' }))];
    const start = [...Array(4).fill(['add', {}, 'planned']), ['setReviewLimits', 'VP', first]];
    for (const [method, ...values] of [...start, ...steps, ['everything']]) {
      if (method === 'wait') wait(values[0]);
      else expect(await drivers[0](method, values), method).toEqual(await drivers[1](method, values));
    }
  });
  await fc.assert(property, { numRuns: Number(process.env.VP_TEST_RUNS ?? 15), endOnFailure: true });
});

function drive({ board }) {
  const workers = {};
  const held = async (assignee) => (await board.tasks('VP', { assignee }))[0]?.key ?? 'VP-1';
  const methods = {
    add: (values, place) => board.add('VP', { title: 'A task', ...values }, place),
    async claim(values) {
      const peeked = await settle(board.peek(values));
      const claimed = await settle(board.claim(values));
      expect(peeked.task?.key ?? peeked).toEqual(claimed.task?.key ?? claimed);
      return claimed;
    },
    release: async (assignee, values) => board.release(await held(assignee), { assignee, ...values }),
    handOver: async (assignee) => board.handOver(await held(assignee), { assignee, branchName: 'b', headSha: 'ABCD' }),
    async deliver(headSha) {
      const { task } = await board.claim({ project: 'VP', assignee: 'author' });
      return task && board.handOver(task.key, { assignee: 'author', branchName: 'b', headSha });
    },
    async judge(assignee, values, head) {
      await board.claim({ project: 'VP', assignee, mode: 'review' });
      const reviews = (await board.heldReviews('VP', assignee)).sort((a, b) => a.taskKey.localeCompare(b.taskKey));
      const { taskKey = 'VP-1', headSha } = reviews[0] ?? {};
      return [reviews, await board.submitReview(taskKey, { assignee, headSha, ...values, ...head })];
    },
    pause: () => board.pause('VP'),
    resume: () => board.resume('VP'),
    async register(name, replace) {
      workers[name] = (await board.register({ project: 'VP', name, agent: 'a', machine: 'm', replace })).worker.id;
    },
    heartbeat: (name, values) => board.heartbeat(workers[name] ?? 'none', values),
    signOff: (name) => board.signOff(workers[name] ?? 'none'),
    stopWorker: (name) => board.stopWorker(workers[name] ?? 'none'),
    async everything() {
      const cards = await board.cards('VP');
      const each = (read) => Promise.all(cards.map((card) => read(card.key)));
      const counts = cards.map(({ reviewState: state }) => state && [state.approvals, state.openReviews]);
      return [cards, counts, await board.workers('VP'), await each(board.history), await each(board.reviews)];
    },
  };
  return async (method, values) => comparable(await settle((methods[method] ?? board[method])(...values)));
}

const settle = (promise) =>
  promise.catch((error) => (error instanceof BoardError ? error.kind : Promise.reject(error)));

const COMPARED =
  `key column attempts assignee labels claimedAt claimExpiresAt blockedReason branchName headSha readinessScore
  claimed paused task card kind message instructions type taskKey workers automation name lastSeenAt stopRequestedAt
  taskStartedAt blockedBy question handedOverAt reviewRounds review reviewer leaseExpiresAt open verdict feedback
  endedReason items approvals approvedBy openReviews requiredApprovals maxReviewRounds`.split(/\s+/);

/** Leaves out ids, and the fields that only one board's records have. */
function comparable(value) {
  if (Array.isArray(value)) return value.map(comparable);
  if (typeof value !== 'object') return value;
  const kept = Object.fromEntries(COMPARED.map((field) => [field, comparable(value[field])]));
  return { ...kept, blockedBy: value.blockedBy?.length, status: value.lastSeenAt && value.status };
}
