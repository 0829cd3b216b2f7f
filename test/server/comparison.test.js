import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { holdClock } from '../board/boards.js';
import { startHttpBoard } from '../support/http-board.js';
import { served } from './served.js';

const oneOf = fc.constantFrom;
const task = oneOf('VP-1', 'vp-2', '3', 'VP-1', 'VP-2');
const assignee = oneOf('a', 'a', 'a', ' b ');
const note = oneOf('A note', 'A note', ' ', null);
const leaseSeconds = oneOf(30, 600, 600, null, undefined, undefined, undefined, 29, '60');
const request = (line, body) =>
  fc.tuple(task, body ? fc.record(body) : fc.constant()).map(([key, fields]) => [line.replace('*', key), fields]);
const claim = (more) => request('POST /api/board/claim', { projectId: oneOf('VP'), assignee, leaseSeconds, ...more });

const requests = fc.oneof(
  { weight: 3, arbitrary: claim({ mode: oneOf(undefined, 'review'), labels: oneOf([], [], ['UI']) }) },
  claim({ task: fc.oneof(task, oneOf('VP-99')) }),
  request('POST /api/ideas', {
    projectId: oneOf('VP', 'NO'),
    title: note,
    labels: oneOf([' a', 'a'], null, undefined),
  }),
  request('PATCH /api/ideas/*', { labels: oneOf(['ui'], []), dependsOn: fc.array(task, { maxLength: 1 }) }),
  request('PATCH /api/ideas/*', { status: oneOf('denied', 'ready', 'ready', 'done'), summary: note }),
  request('PATCH /api/board/*', { column: oneOf('planned', 'planned', 'review', 'done', 'Done') }),
  {
    weight: 3,
    arbitrary: request('POST /api/board/*/handover', {
      assignee,
      branchName: oneOf('b'),
      headSha: oneOf('ABCD'),
      note,
    }),
  },
  request('POST /api/board/*/release', {
    assignee,
    note,
    outcome: oneOf(undefined, 'blocked', 'released', 'needs_input'),
  }),
  request('POST /api/board/*/review', {
    assignee,
    note,
    headSha: oneOf('abcd'),
    verdict: oneOf('approve', 'rework', 'failed'),
  }),
  request('POST /api/board/*/renew', { assignee, leaseSeconds }),
  request('POST /api/board/*/cancel', { reason: note }),
  request('POST /api/board/*/answer', { answer: note }),
  request('POST /api/board/*/rework', { feedback: note }),
  request('POST /api/ideas/*/runs', {
    outcome: oneOf('done', 'won'),
    summary: note,
    verifyExitCode: oneOf(-1, 0.5, null),
  }),
  request('POST /api/workers', { projectId: oneOf('VP'), name: assignee, replace: fc.boolean() }),
  ...['ideas/*', 'ideas/*/history', 'ideas/*/runs?limit=1', 'board/*', 'board/*/reviews'].map((path) =>
    request(`GET /api/${path}`),
  ),
  ...['work-order', 'workers'].map((path) => request(`GET /api/${path}?projectId=VP`)),
);

/** Ids, wording and the times of writes differ from board to board. Which fields a reply has does not. */
function comparable(json) {
  return JSON.parse(json.replace(/[\da-f]{8}-[\da-f-]{27}/g, 'id'), (name, value) => {
    if (name === 'details' && typeof value === 'object') return Object.keys(value.fieldErrors).sort();
    return /^(error|createdAt|updatedAt)$/.test(name) ? typeof value : value;
  });
}

/** The fields that ours may have beyond the other board's. */
const OURS_ONLY = ['key', 'workerId', 'taskNumber', 'reviewState', 'review', 'details'];

function without(ours, theirs) {
  if (!ours || !theirs || typeof ours !== 'object') return ours;
  if (Array.isArray(ours)) return ours.map((value, index) => without(value, theirs[index]));
  const kept = Object.entries(ours).filter(([name]) => theirs[name] !== undefined || !OURS_ONLY.includes(name));
  return Object.fromEntries(kept.map(([name, value]) => [name, without(value, theirs[name])]));
}

test('any sequence of raw requests gets the answers that an independent board gives', async () => {
  const wait = holdClock();
  const property = fc.asyncProperty(fc.array(requests, { minLength: 150, maxLength: 200 }), async (sequence) => {
    const ours = await served();
    const theirs = await startHttpBoard({ revision: 'newer' });
    onTestFinished(theirs.close);
    for (let count = 0; count < 3; count++) await Promise.all([ours.plan(), theirs.plan()]);
    for (const [line, body] of sequence) {
      wait(2);
      const [method, path] = line.split(' ');
      const headers = { authorization: `Bearer ${theirs.token}`, 'content-type': 'application/json' };
      const [got, response] = await Promise.all([
        ours.send(line, body),
        fetch(theirs.url + path, { method, headers, body: JSON.stringify(body) }),
      ]);
      const expected = comparable(await response.text());
      const answer = without(comparable(JSON.stringify(got.body)), expected);
      expect([got.status, answer], `${line} ${JSON.stringify(body)}`).toEqual([response.status, expected]);
    }
  });
  await fc.assert(property, { numRuns: process.env.VP_SLOW ? 10 : 2, endOnFailure: true });
});
