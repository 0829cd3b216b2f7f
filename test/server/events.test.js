import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { linkRun } from '../../src/board/embedded/artifacts.ts';
import { embeddedBoard } from '../../src/board/embedded/embedded-board.ts';
import { recordEnd, recordStart } from '../../src/runs/records.ts';
import { Transcript, transcriptFolder } from '../../src/runs/transcript.ts';
import { becomeOwner, ringServers } from '../../src/store/owners.ts';
import { served } from './served.js';

/** `next(count)` gives the next changes. */
async function follow(server, headers, query = '') {
  const response = await server.open(`GET /api/events?projectId=VP${query}`, undefined, headers);
  const unread = [];
  const arrivals = new EventEmitter();
  createInterface({ input: response })
    .on('error', () => {})
    .on('line', (line) => line.startsWith('data: ') && arrivals.emit('change', unread.push(JSON.parse(line.slice(6)))));
  async function next(count = 1) {
    while (unread.length < count) await once(arrivals, 'change');
    return unread.splice(0, count);
  }
  return { next, ended: new Promise((resolve) => response.once('end', resolve)) };
}

test("a local process's writes reach the stream, saying whom they concern, and wake workers only when they should", async () => {
  const server = await served();
  const local = embeddedBoard(server.store);
  const { next } = await follow(server);
  const cards = { kind: 'cards', taskKey: 'VP-1' };
  await local.add('OT', { title: 'Elsewhere' }, 'planned');
  await local.add('VP', { title: 'A task' }, 'planned');
  expect(await next()).toEqual([{ ...cards, offers: ['implement'] }]);

  const owner = await becomeOwner(server.store);
  onTestFinished(owner.close);
  let rings = 0;
  owner.onRing(() => rings++);
  const { worker } = await local.register({ project: 'VP', name: 'w', agent: '', machine: '' });
  expect(await next()).toEqual([{ kind: 'workers' }]);
  await local.claim({ project: 'VP', assignee: 'w' });
  expect(await next()).toEqual([cards]);
  const beat = () => local.heartbeat(worker.id, { status: 'working', task: 'VP-1', step: 'verifying' });
  await beat();
  expect(await next()).toEqual([{ kind: 'workers' }]);
  await beat();
  await local.addReport('VP-1', { outcome: 'done', summary: '', commits: [] });
  expect([await next(), rings]).toEqual([[cards], 0]);

  await Promise.all([new Promise(owner.onRing), server.ok('POST /api/board/VP-1/cancel')]);
  expect(await next(2)).toContainEqual({ kind: 'controls', taskKey: 'VP-1', worker: 'w' });
  await local.stopWorker(worker.id);
  expect(await next(2)).toContainEqual({ kind: 'controls', worker: 'w' });
  await local.pause('VP');
  expect(await next()).toEqual([{ kind: 'controls' }]);
});

test("a worker's stream leaves out the steps of others", async () => {
  const server = await served();
  const { ok } = server;
  const claim = (assignee, mode) => ok('POST /api/board/claim', { projectId: 'VP', assignee, mode });
  const page = await follow(server);
  for (const assignee of ['w/2', 'other']) await server.plan().then(() => claim(assignee));
  await ok('POST /api/workers', { projectId: 'VP', name: 'other' });
  while ((await page.next())[0].kind !== 'workers');
  const { next } = await follow(server, undefined, '&worker=w');
  await ok('PATCH /api/board/VP-2', { column: 'done' });
  await ok('POST /api/board/VP-1/handover', { assignee: 'w/2', branchName: 'b' });
  const control = { kind: 'controls', taskKey: 'VP-1', worker: 'w/2' };
  expect(await next(2)).toEqual(
    expect.arrayContaining([control, { kind: 'cards', taskKey: 'VP-1', offers: ['review'] }]),
  );
  await claim('w', 'review');
  await ok('DELETE /api/ideas/VP-1');
  expect(await next()).toEqual([{ kind: 'controls', taskKey: 'VP-1' }]);
});

test('many changes at once are told as one', async () => {
  const server = await served();
  const local = embeddedBoard(server.store);
  const base = await local.add('VP', { title: 'Base' }, 'review');
  for (let count = 0; count < 30; count++) await local.add('VP', { title: 'Waits', dependsOn: [base.id] }, 'planned');
  const { next } = await follow(server);
  await local.pause('VP');
  while ((await next())[0].kind !== 'controls');
  await local.move('VP-1', 'done');
  expect(await next()).toEqual([{ kind: 'cards', offers: ['implement'] }]);
});

test('a stream ends when its token is revoked or loses the project, or its session ends', async () => {
  const server = await served();
  const { ok, projects } = server;
  const admin = await server.signIn();
  const tokens = [server.tokenFor(projects[0]), server.tokenFor(projects[0])];
  const [revoked, narrowed] = await Promise.all(
    tokens.map(({ token }) => follow(server, { authorization: `Bearer ${token}` })),
  );
  const [session, other] = [await follow(server, admin), await follow(server)];
  await Promise.all([revoked.ended, ok(`POST /api/tokens/${tokens[0].item.id}/revoke`, undefined, admin)]);
  await Promise.all([
    narrowed.ended,
    ok(`PATCH /api/tokens/${tokens[1].item.id}`, { projectIds: [projects[1].id] }, admin),
  ]);
  await Promise.all([session.ended, ok('POST /api/auth/logout', undefined, admin)]);
  await ok('POST /api/projects/VP/automation/pause');
  expect(await other.next()).toEqual([{ kind: 'controls' }]);
});

test("a local run's transcript is announced as it grows, and a run of another board's card with its key is not shown", async () => {
  const server = await served();
  const { store, ok } = server;
  const card = await embeddedBoard(store).add('VP', { title: 'A task' }, 'planned');
  const run = { kind: 'agent', title: 'mine', taskKey: 'VP-1', owner: 'o', sandbox: 'none', workspace: '/' };
  for (const id of ['ours', 'foreign']) recordStart(store, { ...run, id });
  const transcript = new Transcript(transcriptFolder(store, 'ours'), 1000);
  const { next } = await follow(server);
  const announced = async () => {
    while ((await next())[0].kind !== 'transcript');
  };
  linkRun(store, card.id, 'ours');
  await Promise.all([ringServers(store), announced()]);
  transcript.write('One\n');
  await announced();
  expect((await ok('GET /api/ideas/1/transcripts')).items).toMatchObject([{ id: 'ours', status: 'running' }]);
  const first = await ok('GET /api/ideas/1/transcripts/ours');
  expect(first).toMatchObject({ text: 'One\n', ended: false });
  recordEnd(store, 'ours', { status: 'completed', exitCode: 0, detail: null }, 0);
  transcript.write('Two\n');
  transcript.close();
  await announced();
  expect(await ok(`GET /api/ideas/1/transcripts/ours?cursor=${first.cursor}`)).toMatchObject({
    text: 'Two\n',
    ended: true,
  });
  expect((await server.send('GET /api/ideas/1/transcripts/foreign')).status).toBe(404);
});
