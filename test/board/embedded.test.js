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
  const claim = () => board.claim({ project: 'VP', assignee: 'w' });
  const changes = [
    () => board.add('VP', { title: 'A task' }, 'ready'),
    () => board.edit('VP-1', { title: 'New' }),
    () => board.move('VP-1', 'planned'),
    () => board.pause('VP'),
    () => board.resume('VP'),
    () => claim().then(() => board.release('VP-1', { assignee: 'w', outcome: 'released' })),
    () => claim().then(() => board.cancel('VP-1')),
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
