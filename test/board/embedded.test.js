import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { becomeOwner } from '../../src/store/owners.ts';
import { PROJECT_ROOT } from '../support/scratch.js';
import { holdClock, openEmbedded } from './boards.js';

const CLAIMER = `
  import { embeddedBoard } from './src/board/embedded/embedded-board.ts';
  import { Store } from './src/store/store.ts';
  const board = embeddedBoard(new Store(process.env.STORE));
  process.send('ready');
  process.once('message', async (assignee) => {
    const keys = [];
    for (let reply; (reply = await board.claim({ project: 'VP', assignee })).claimed; ) {
      keys.push(reply.task.key);
      await new Promise((resolve) => setTimeout(resolve));
    }
    process.send(keys, () => process.disconnect());
  });`;

test('processes that claim at once never get the same card', async () => {
  const { board, store } = await openEmbedded();
  const keys = [];
  while (keys.length < 400) keys.push((await board.add('VP', { title: 'A task' }, 'planned')).key);
  const outfile = join(store.directory, 'claimer.cjs');
  const stdin = { contents: CLAIMER, resolveDir: PROJECT_ROOT };
  buildSync({ stdin, outfile, bundle: true, platform: 'node', packages: 'external' });
  const env = { STORE: store.directory, NODE_PATH: join(PROJECT_ROOT, 'node_modules') };
  const stdio = ['ignore', 'inherit', 'inherit', 'ipc'];
  const children = Array.from({ length: 4 }, () => spawn(process.execPath, [outfile], { env, stdio }));
  onTestFinished(() => children.map((child) => child.kill()));
  await Promise.all(children.map((child) => once(child, 'message')));

  const results = children.map(async (child) => (await once(child, 'message'))[0]);
  for (const [index, child] of children.entries()) child.send(`w${index}`);

  expect((await Promise.all(results)).flat().sort()).toEqual(keys.sort());
});

test('each change that a waiting worker should hear of rings it', async () => {
  const wait = holdClock();
  const { board, store } = await openEmbedded();
  const { worker } = await board.register({ project: 'VP', name: 'w', agent: '', machine: '' });
  const claim = (mode) => board.claim({ project: 'VP', assignee: 'w', mode });
  const changes = [
    () => board.add('VP', { title: 'A task' }, 'ready'),
    () => board.edit('VP-1', { title: 'New' }),
    () => board.move('VP-1', 'planned'),
    () => board.pause('VP'),
    () => board.resume('VP'),
    () => claim().then(() => board.release('VP-1', { assignee: 'w', outcome: 'released' })),
    () => claim().then(() => board.cancel('VP-1')),
    () => claim().then(() => board.handOver('VP-1', { assignee: 'w', branchName: 'b' })),
    () =>
      claim('review').then(() => board.submitReview('VP-1', { assignee: 'w', verdict: 'needs_input', note: 'Why?' })),
    () => board.answer('VP-1', 'Because'),
    () => board.rework('VP-1', 'Again'),
    () => board.stopWorker(worker.id),
    () => claim().then(() => wait(900) && board.card('VP-1')),
    () => board.signOff(worker.id),
  ];
  const owner = await becomeOwner(store);
  onTestFinished(owner.close);
  let rings = 0;
  owner.onRing(() => rings++);
  for (const change of changes) await Promise.all([new Promise(owner.onRing), change()]);
  expect(rings).toBe(changes.length);
});

test('a dependency put under a long chain reorders all of it, and its far end is seen as a cycle', async () => {
  const { board } = await openEmbedded();
  for (let number = 0; number < 1000; number++) {
    await board.add('VP', { title: 'Link', dependsOn: number ? [`VP-${number}`] : [] }, 'planned');
  }
  await board.add('VP', { title: 'Base' }, 'planned');
  await board.add('VP', { title: 'Beside', dependsOn: ['VP-1001'] }, 'planned');
  await board.edit('VP-1', { dependsOn: ['VP-1001'] });

  const order = (await board.cards('VP')).map(({ key }) => key);
  expect([...order.slice(0, 4), order.at(-1)]).toEqual(['VP-1001', 'VP-1', 'VP-1002', 'VP-2', 'VP-1000']);
  await expect(board.edit('VP-1001', { dependsOn: ['VP-1000'] })).rejects.toMatchObject({ kind: 'conflict' });
});

test('each repository gets its own key, made from its name', async () => {
  const { board } = await openEmbedded();
  const keys = [];
  for (const path of ['/a/shop', '/b/shop', '/a/shop', '/billing-api', '/vibe_pod', '/école', '/2048']) {
    keys.push((await board.ensureProject(undefined, path)).key);
  }
  expect(keys).toEqual(['SHO', 'SHA', 'SHO', 'BA', 'VPA', 'ECO', 'P']);
});

test('a denied, archived, deleted or cardless task is never offered, and only a denied one counts as finished', async () => {
  const { board, store } = await openEmbedded();
  const changes = ["status = 'denied'", "archivedAt = 'then'", 'cardId = NULL, "column" = NULL'];
  for (const change of changes) {
    store.run(`UPDATE tasks SET ${change} WHERE id = ?`, (await board.add('VP', { title: 'Out' }, 'planned')).id);
  }
  store.run(
    'DELETE FROM tasks WHERE id = ?',
    (await board.add('VP', { title: 'Gone', dependsOn: ['1'] }, 'planned')).id,
  );
  for (const key of ['VP-3', 'VP-1']) await board.add('VP', { title: 'Waits', dependsOn: [key] }, 'planned');

  const claim = (task) => board.claim({ project: 'VP', assignee: 'w', task });
  expect([await claim(), await claim()]).toMatchObject([{ task: { key: 'VP-6' } }, { claimed: false }]);
  for (const key of ['VP-1', 'VP-3']) await expect(claim(key)).rejects.toMatchObject({ kind: 'conflict' });
  expect((await board.cards('VP')).map(({ key }) => key)).toEqual(['VP-1', 'VP-5', 'VP-6']);
});

test('a label filter finds cards with few labels and with many, in one order', async () => {
  const { board } = await openEmbedded();
  const many = [...'123456'];
  for (const labels of [['ab'], ['a', ...many], ['B', 'a', ...many], ['b', 'c', 'A'], ['a', 'b', ...many]]) {
    await board.add('VP', { title: 'A task', labels }, 'planned');
  }
  const next = async () => (await board.claim({ project: 'VP', assignee: 'w', labels: ['b', 'a'] })).task?.key;
  expect([await next(), await next(), await next(), await next()]).toEqual(['VP-3', 'VP-4', 'VP-5', undefined]);
});
