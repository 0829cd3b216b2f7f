import { expect, test } from 'vitest';
import { holdClock } from '../board/boards.js';
import { served } from './served.js';

const claim = (server, more) => server.ok('POST /api/board/claim', { projectId: 'VP', assignee: 'w', ...more });
const statusOf = async (server, line, body) => (await server.send(line, body)).status;

test('a task starts as an idea with no card, and goes on and off the board', async () => {
  const server = await served();
  const { ok, send } = server;
  const created = await send('POST /api/ideas', { project_id: 'vp', title: ' Export ', assignee: null, unknown: 1 });
  expect(created).toMatchObject({ status: 201, body: { item: { title: 'Export', status: 'idea', blocks: [] } } });
  expect(created.body.item).not.toHaveProperty('assignee');
  expect(await statusOf(server, 'GET /api/board/VP-1')).toBe(404);
  expect(await statusOf(server, 'POST /api/board/claim', { projectId: 'VP', assignee: 'w', task: '1' })).toBe(409);
  expect((await ok('GET /api/work-order')).items[0]).not.toHaveProperty('column');
  expect((await ok('PATCH /api/ideas/1', { acceptance_criteria: ['CSV', '', 'CSV'] })).item).toMatchObject({
    status: 'refining',
    acceptanceCriteria: ['CSV'],
  });
  await ok('PATCH /api/ideas/1', { status: 'ready', summary: 'In short' });
  const { item: card } = await ok('PATCH /api/board/1', { column: 'planned' });
  expect(card.details).toBe('In short');
  expect(await statusOf(server, `GET /api/ideas/${card.id}`)).toBe(404);
  await ok('POST /api/ideas/1/ready');
  await claim(server);
  const { item } = await ok('POST /api/ideas/1/ready', { available: false });
  expect([item.status, item.assignee]).toEqual(['refining', undefined]);
  expect(Object.values((await ok('GET /api/board')).columns).flat()).toEqual([]);
});

test("a card's own text lasts until its task is edited, and a new assignee ends its claim", async () => {
  const server = await served();
  const { ok, plan } = server;
  await plan({ details: 'Task', repositoryLocalPath: '/a', githubIssueUrl: 'https://github.com/o/r.js/issues/12' });
  await claim(server);
  const edited = (await ok('PATCH /api/board/1', { details: 'Card', repositoryLocalPath: '', assignee: 'w' })).item;
  expect([edited.details, edited.repositoryLocalPath, edited.claimedAt]).toEqual([
    'Card',
    undefined,
    expect.any(String),
  ]);
  expect((await ok('PATCH /api/ideas/1', { assignee: 'other' })).item.githubRepository).toBe('o/r.js');
  const { item } = await ok('GET /api/board/1');
  expect(item).toMatchObject({ details: 'Task', repositoryLocalPath: '/a', column: 'in_progress', assignee: 'other' });
  expect(item).not.toHaveProperty('claimedAt');
  expect((await ok('GET /api/ideas/1/history')).items[0]).toMatchObject({ kind: 'claim_ended', actor: 'Runner' });
});

test('denying, deleting or unlinking a dependency frees its dependents and reorders them', async () => {
  const server = await served();
  const { ok, plan } = server;
  const order = async () =>
    (await ok('GET /api/work-order?projectId=VP')).items.map((one) => `${one.taskId}:${one.wave}:${one.isActionable}`);
  await plan({}, 'ready');
  const second = await plan();
  await plan();
  expect(await statusOf(server, 'POST /api/ideas/2/dependencies', { dependsOnId: '1' })).toBe(201);
  await ok('PUT /api/ideas/3/dependencies', { dependsOnIds: ['VP-2'] });
  expect(await statusOf(server, 'POST /api/ideas/1/dependencies', { dependsOnId: '3' })).toBe(409);
  await ok('PATCH /api/ideas/1', { status: 'denied' });
  expect(await order()).toEqual(['VP-1:0:false', 'VP-2:1:true', 'VP-3:2:false']);
  await ok('PATCH /api/ideas/1', { status: 'ready' });
  expect((await claim(server)).claimed).toBe(false);
  expect(await ok('DELETE /api/ideas/1')).toMatchObject({ taskId: 'VP-1', dependents: [second.ideaId] });
  expect(await order()).toEqual(['VP-2:0:true', 'VP-3:1:false']);
  for (const other of ['VP-2', 'VP-2', 'VP-1']) await ok(`DELETE /api/ideas/3/dependencies/${other}`);
  expect(await order()).toEqual(['VP-2:0:true', 'VP-3:0:true']);
  expect((await plan()).key).toBe('VP-4');
});

test('a stale write is refused even within one millisecond, and scores and renewals make nothing stale', async () => {
  holdClock();
  const server = await served();
  const { ok, plan } = server;
  const planned = await plan();
  const { card, task } = (await claim(server)).item;
  expect(await statusOf(server, 'POST /api/board/1/cancel', { expectedUpdatedAt: planned.updatedAt })).toBe(409);
  expect(await statusOf(server, 'POST /api/board/1/cancel', { expectedUpdatedAt: 'yesterday' })).toBe(400);
  await ok('POST /api/ideas/1/readiness', { score: 5, reason: 'Fair' });
  const renewed = await ok('POST /api/board/1/renew', { assignee: 'w', leaseSeconds: 30 });
  expect(Date.parse(renewed.item.claimExpiresAt) - Date.now()).toBe(30_000);
  await ok('PATCH /api/board/1', { branchName: 'kept', expectedUpdatedAt: card.updatedAt.replace('Z', '+00:00') });
  await ok('PATCH /api/ideas/1', { title: 'New', expectedUpdatedAt: task.updatedAt });
  expect(await statusOf(server, 'PATCH /api/ideas/1', { title: 'Lost', expectedUpdatedAt: task.updatedAt })).toBe(409);
  expect((await ok('POST /api/board/1/handover', { assignee: 'w' })).item).toMatchObject({
    title: 'New',
    branchName: 'kept',
  });
});

test('tasks come in pages, newest first, and both lists take filters', async () => {
  const wait = holdClock();
  const server = await served();
  const made = [];
  for (const assignee of ['a', 'b', '', 'a']) {
    made.push(await server.plan({ assignee }));
    wait(1);
  }
  const numbers = (items) => items.map(({ taskNumber }) => taskNumber);
  const page = (query) => server.ok(`GET /api/ideas?${query}`);
  const first = await page('limit=2');
  const second = await page(`limit=2&cursor=${first.nextCursor}`);
  expect(numbers([...first.items, ...second.items])).toEqual([4, 3, 2, 1]);
  expect(await page(`limit=2&cursor=${second.nextCursor}`)).toEqual({ items: [] });
  for (const [query, expected] of [
    ['assignee=a,b&assignee=c', [4, 2, 1]],
    ['assignee=b&unassigned=true', [3, 2]],
    [`updated_since=${made[1].updatedAt}`, [4, 3]],
  ]) {
    expect(numbers((await page(query)).items), query).toEqual(expected);
    expect(numbers((await server.ok(`GET /api/board?${query}`)).columns.planned), query).toEqual(expected);
  }
  expect((await page('status=idea,denied')).items).toEqual([]);
  for (const query of ['cursor=x', 'limit=0', 'status=done'])
    expect(await statusOf(server, `GET /api/ideas?${query}`)).toBe(400);
});

test('bad bodies are refused with the field at fault, and one over 2 MiB with 413', async () => {
  const server = await served();
  const { send, plan, token } = server;
  await plan();
  const { body } = await send('POST /api/ideas/1/runs', { outcome: 'done', summary: null, commits: [{ sha: 'x' }] });
  expect([body.error, Object.keys(body.details.fieldErrors)]).toEqual([
    'Validation failed',
    ['summary', 'commits.0.sha'],
  ]);
  for (const raw of ['{', '[]', 'null'])
    expect((await send('POST /api/ideas', raw)).body.details.formErrors).toHaveLength(1);
  const sized = (bytes) => `{"title":"${'x'.repeat(bytes - 12)}"}`;
  expect(await statusOf(server, 'POST /api/ideas', sized(2 ** 21))).toBe(201);
  expect(await statusOf(server, 'POST /api/ideas', sized(2 ** 21 + 1))).toBe(413);
  const chunked = { authorization: `Bearer ${token}`, 'transfer-encoding': 'chunked' };
  expect((await send('POST /api/ideas', sized(2 ** 21 + 1), chunked)).status).toBe(413);
  expect(await send('POST /api/nothing')).toMatchObject({ status: 404, body: { error: 'Not Found' } });
});

test('a report takes its name from its worker, and forgets the id once the worker has left', async () => {
  const server = await served();
  const { ok, plan } = server;
  await plan();
  const { item: worker } = await ok('POST /api/workers', {
    projectId: 'VP',
    name: 'w',
    agent: 'codex',
    mode: 'review',
  });
  const report = { outcome: 'done', workerId: worker.id, workerName: 'x', verifyOutput: 'x'.repeat(200_000) };
  expect((await ok('POST /api/ideas/1/runs', report)).item).toMatchObject({
    ...{ workerId: worker.id, workerName: 'w', agent: 'codex', kind: 'review' },
    verifyOutputTruncated: true,
  });
  expect(await statusOf(server, `DELETE /api/workers/${worker.id}`)).toBe(409);
  await ok(`POST /api/workers/${worker.id}/sign-off`);
  expect((await ok('GET /api/ideas/1/runs')).items[0]).not.toHaveProperty('workerId');
  expect(await statusOf(server, 'GET /api/ideas/1/runs?before=x')).toBe(400);
});

test('removing offline workers gives their cards back uncounted', async () => {
  const wait = holdClock();
  const server = await served();
  await server.plan();
  await server.ok('POST /api/workers', { projectId: 'VP', name: 'w' });
  await claim(server);
  wait(61);
  await server.ok('POST /api/workers', { projectId: 'VP', name: 'online' });
  expect((await server.ok('POST /api/workers/remove-offline?projectId=VP')).items).toMatchObject([{ name: 'w' }]);
  expect((await server.ok('GET /api/board/1')).item).toMatchObject({ column: 'planned', attempts: 0 });
});

test('a review is renewed or cancelled, a denied task takes no verdict, and a person approves alone', async () => {
  holdClock();
  const server = await served();
  const { ok, plan } = server;
  await plan();
  expect((await ok('PATCH /api/projects/VP/settings', { requiredApprovals: 2 })).item.requiredApprovals).toBe(2);
  expect(await statusOf(server, 'POST /api/board/1/approve')).toBe(409);
  await claim(server);
  await ok('POST /api/board/1/handover', { assignee: 'w', branchName: 'b' });
  const { review } = await claim(server, { mode: 'review', assignee: 'r' });
  await claim(server, { mode: 'review', assignee: 's' });
  const { item } = await ok('POST /api/board/1/review/renew', { assignee: 'r', leaseSeconds: 30 });
  expect(Date.parse(item.leaseExpiresAt) - Date.now()).toBe(30_000);
  expect(await ok(`POST /api/board/1/reviews/${review.id}/cancel`)).toMatchObject({ openReviews: 1 });
  expect(await statusOf(server, `POST /api/board/1/reviews/${review.id}/cancel`)).toBe(409);
  expect(await statusOf(server, 'POST /api/board/1/review/renew', { assignee: 'r' })).toBe(409);
  await ok('PATCH /api/ideas/1', { status: 'denied' });
  expect(await statusOf(server, 'POST /api/board/1/review', { assignee: 's', verdict: 'approve' })).toBe(409);
  expect((await ok('POST /api/board/1/approve', { note: 'Fine' })).item.column).toBe('pr_ready');
  expect((await ok('GET /api/board/1/reviews')).openReviews).toBe(0);
});

test('a request to accept goes to one worker at a time, and lasts only while the work is in review', async () => {
  const wait = holdClock();
  const server = await served();
  const { ok, plan } = server;
  const post = async (path, body) => (await ok(`POST /api/board/1/${path}`, body)).item.accept;
  const open = async (name) => (await ok(`GET /api/accepts?projectId=VP&worker=${name}`)).items.length;
  await plan();
  expect(await statusOf(server, 'POST /api/board/1/accept')).toBe(409);
  await claim(server);
  await post('handover', { assignee: 'w', branchName: 'b', headSha: 'abcd' });
  expect(await post('accept')).toEqual({ status: 'pending' });
  await post('accept/claim', { assignee: 'a' });
  expect([await post('accept'), await open('a'), await open('b')]).toEqual([{ status: 'running' }, 1, 0]);
  expect(await statusOf(server, 'POST /api/board/1/accept/claim', { assignee: 'b' })).toBe(409);
  wait(900);
  await post('accept/claim', { assignee: 'b' });
  expect(await statusOf(server, 'POST /api/board/1/accept/result', { assignee: 'a', outcome: 'failed' })).toBe(409);
  expect(await post('accept/result', { assignee: 'b', outcome: 'failed', error: 'Dirty' })).toEqual({
    status: 'failed',
    error: 'Dirty',
  });
  expect([await open('b'), await post('accept')]).toEqual([0, { status: 'pending' }]);
  expect(await post('rework', { feedback: 'Again' })).toBeUndefined();
});

test('the board says what it can do, to anyone', async () => {
  const { ok } = await served();
  expect(await ok('GET /api/mcp-info', undefined, {})).toMatchObject({
    extensions: ['events', 'artifacts', 'accepts', 'inbox', 'runners', 'handoffs'],
  });
  const { paths } = await ok('GET /openapi.json', undefined, {});
  const { schema } = paths['/api/board/{card}/release'].post.requestBody.content['application/json'];
  expect([schema.required, Object.keys(schema.properties)]).toEqual([
    ['assignee'],
    expect.arrayContaining(['outcome']),
  ]);
});
