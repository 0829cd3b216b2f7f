import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tidyUploads } from '../../src/server/uploads.ts';
import { holdClock } from '../board/boards.js';
import { served } from './served.js';

const piece = (sequence, text, more) => ({
  ...{ id: 'run', kind: 'agent', title: 'mine', status: 'running', startedAt: '2027-01-01T00:00:00Z' },
  ...{ sequence, text, ...more },
});

test('a transcript takes each piece once, and is read in bounded windows of whole characters', async () => {
  const { ok, plan } = await served();
  await plan();
  const long = `${'€'.repeat(200_000)}\n`;
  for (const one of [
    piece(1, 'a\x1b[31m\n'),
    piece(1, 'a\n'),
    piece(2, long),
    piece(3, 'z\n', { status: 'completed' }),
  ]) {
    await ok('POST /api/ideas/1/transcripts', one);
  }
  const last = await ok('GET /api/ideas/1/transcripts/run');
  expect(last).toMatchObject({ text: expect.stringMatching(/^€{80000,90000}\nz\n$/), ended: true });
  const windows = [{ text: '', cursor: '0-0' }];
  while (!windows.at(-1).ended)
    windows.push(await ok(`GET /api/ideas/1/transcripts/run?cursor=${windows.at(-1).cursor}`));
  expect([windows.length, windows.map(({ text }) => text).join('') === `a\n${long}z\n`]).toEqual([4, true]);
});

test('a transcript past its cap keeps its start and its end', async () => {
  const { ok, plan } = await served({ logs: { runMegabytes: 1 } });
  await plan();
  for (const [index, letter] of [...'abc'].entries())
    await ok('POST /api/ideas/1/transcripts', piece(index + 1, letter.repeat(600_000)));
  const { text } = await ok('GET /api/ideas/1/transcripts/run?cursor=0-349000');
  expect(text).toMatch(/^a+\n\[… the middle of this transcript was dropped.*\]\nc+$/);
});

test("an upload's name is never a path", async () => {
  const { send, plan } = await served();
  await plan();
  for (const id of ['../vp.db', '.diff'])
    expect((await send('POST /api/ideas/1/transcripts', piece(1, 'x', { id }))).status).toBe(400);
  expect((await send('GET /api/ideas/1/transcripts/..%2Fvp.db')).status).toBe(404);
});

test('only the diff of the commit that was handed over is served', async () => {
  const { ok, send, plan } = await served();
  await plan();
  async function handOver(headSha) {
    await ok('PATCH /api/board/1', { column: 'planned' });
    await ok('POST /api/board/claim', { projectId: 'VP', assignee: 'w' });
    await ok('POST /api/board/1/handover', { assignee: 'w', branchName: 'b', headSha });
  }
  await ok('PUT /api/ideas/1/diff', { headSha: 'ABCD', text: '+one\n', truncated: true });
  await handOver('abcd');
  expect(await ok('GET /api/ideas/1/diff')).toEqual({ text: '+one\n', truncated: true });
  await handOver('1234');
  expect((await send('GET /api/ideas/1/diff')).status).toBe(404);
});

test("uploads expire by size and by age, and a dead worker's transcript ends", async () => {
  const wait = holdClock();
  const logs = { keepDays: 1, totalMegabytes: 1 };
  const { ok, plan, store } = await served({ logs });
  await plan();
  for (const id of ['old', 'new']) {
    await ok('POST /api/ideas/1/transcripts', piece(1, 'x'.repeat(600_000), { id }));
    wait(61);
  }
  tidyUploads({ store, logs });
  expect((await ok('GET /api/ideas/1/transcripts')).items).toMatchObject([{ id: 'new', status: 'failed' }]);
  wait(86_400);
  tidyUploads({ store, logs });
  expect(readdirSync(join(store.directory, 'uploads'))).toEqual([]);
});
