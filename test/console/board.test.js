// The board's side of the console, with machines that are only requests.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { tidyRuns } from '../../src/server/run-transcripts.ts';
import { mentionsFor } from '../../src/web/runs/mentions.ts';
import { served } from '../server/served.js';
import '../support/seed.js';

afterEach(() => vi.useRealTimers());

const later = (seconds) => vi.setSystemTime(Date.now() + seconds * 1000);
const checkout = (name, more) => ({ name, path: `/src/${name}`, busy: false, ...more });

async function desk() {
  vi.useFakeTimers({ toFake: ['Date'] });
  const server = await served();
  const admin = await server.signIn();
  const ask = (line, body) => server.send(line, body && { projectId: 'VP', ...body }, admin);
  const must = async (line, body) => (await server.ok(line, body && { projectId: 'VP', ...body }, admin)).item;
  let machines = 0;
  function machine(name, about) {
    const key = String(++machines).padEnd(43, 'k');
    const usual = { projectId: 'VP', key, name, agents: ['stub'], workspaces: [checkout('app')], ...about };
    return Object.assign((more) => server.ok('POST /api/machines/sync', { ...usual, ...more }), { key });
  }
  const list = async (what) => (await ask(`GET /api/${what}?projectId=VP`)).body.items;
  const start = (more) => must('POST /api/runs', { agent: 'stub', prompt: 'Work', ...more });
  const state = async ({ id }) => (await list('runs')).find((run) => run.id === id);
  return { ...server, ask, must, machine, list, start, state };
}

test('a run goes to the first machine with room, and until then says why it waits', async () => {
  const { machine, start, state } = await desk();
  const busy = { workspaces: [checkout('app', { busy: true })] };
  const [one, two, other] = [machine('box', busy), machine('box', busy), machine('other', { agents: ['codex'] })];
  for (const sync of [one, two, other]) await sync();
  const [first, second] = [await start(), await start()];
  for (const sync of [one, two, other]) expect((await sync()).orders).toEqual([]);
  expect(await state(first)).toMatchObject({ status: 'queued', detail: 'No free workspace (2 online, all busy)' });

  const { orders } = await two({ workspaces: [checkout('app')] });
  expect(orders).toEqual([{ id: first.id, kind: 'start', agent: 'stub', prompt: 'Work' }]);
  const begun = { id: first.id, runId: 'r', status: 'running', workspace: 'app' };
  expect((await two({ workspaces: [checkout('app')], runs: [begun] })).orders).toEqual([]);
  expect((await state(first)).machine).toBe('box-2');
  expect((await one({ workspaces: [checkout('app', { changed: 2 })] })).orders).toEqual([]);
  await two();
  expect((await one({ workspaces: [checkout('app', { changed: 2 })] })).orders).toMatchObject([{ id: second.id }]);
});

test('runs on one branch go to one machine, and wait for it while it has their work', async () => {
  const { machine, start, state } = await desk();
  const [one, two] = [machine('one'), machine('two')];
  for (const sync of [one, two]) await sync();
  const [first, second] = [await start({ branch: 'fix' }), await start({ branch: 'fix' })];
  expect([(await one()).orders.length, (await two()).orders]).toEqual([2, []]);

  const runs = [first, second].map(({ id }) => ({ id, status: 'completed' }));
  await one({ runs, workspaces: [checkout('app', { branch: 'fix', changed: 1 })], leaving: true });
  const third = await start({ branch: 'fix' });
  expect((await two()).orders).toEqual([]);
  expect((await state(third)).detail).toContain('fix has work that is not pushed on one, which is offline');
});

test('however orders and replies are lost or repeated, each run is one order to one machine', async () => {
  const { machine, start, list, store } = await desk();
  const workspaces = ['a', 'b', 'c', 'd'].map((name) => checkout(name));
  const machines = [machine('one', { workspaces }), machine('two', { workspaces })];
  const step = fc.record({ order: fc.nat(3), at: fc.nat(1), isLost: fc.boolean(), isOrder: fc.boolean() });
  for (const sync of machines) await sync();
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 10 }), async (steps) => {
      store.run('DELETE FROM machine_runs');
      const [ordered, handed, taken] = [new Set(), [new Set(), new Set()], [[], []]];
      const calm = [0, 1, 0, 1].map((at) => ({ at }));
      for (const { order, at, isLost, isOrder } of [...steps, ...calm]) {
        if (isOrder) ordered.add((await start({ id: `order-${order}` })).id);
        const { orders } = await machines[at]({
          runs: taken[at].map((id) => ({ id, runId: id, status: 'completed' })),
        });
        for (const { id } of orders) handed[at].add(id);
        if (!isLost) taken[at].push(...orders.map(({ id }) => id));
      }
      expect(taken.flat().sort()).toEqual([...ordered].sort());
      expect([...handed[0]].filter((id) => handed[1].has(id))).toEqual([]);
      expect((await list('runs')).map(({ status }) => status)).toEqual([...ordered].map(() => 'completed'));
    }),
    { numRuns: 15 },
  );
});

test('a bad order is refused with its fix, and leaves nothing behind', async () => {
  const { machine, ask, start, list } = await desk();
  const refusal = async (line, body) => JSON.stringify((await ask(line, body)).body);
  const run = (more) => refusal('POST /api/runs', { agent: 'stub', prompt: 'Work', ...more });
  expect(await run()).toContain('vp workspace add');
  await machine('box')();
  for (const field of ['sandbox', 'mounts', 'env'])
    expect(await run({ [field]: 'none' })).toContain("machine's own config");
  expect(await run({ agent: 'nobody' })).toContain('Use one of: stub');
  expect(await run({ machine: 'nowhere' })).toContain('Use one of: box');
  expect(await run({ machine: 'box', workspace: '/etc' })).toContain('It has: app');
  expect(await run({ branch: '--upload-pack=x' })).toContain('does not start with -');
  expect(await run({ prompt: ' \n' })).toContain('Must not be blank');
  expect(await run({ prompt: 'x'.repeat(100_001) })).toContain('at most 100000');
  const commit = { machine: 'box', workspace: 'app', action: 'commit' };
  expect(await refusal('POST /api/workspace-actions', commit)).toContain('needs a message');
  expect(await list('runs')).toEqual([]);
  await start({ id: 'mine' });
  expect(await run({ id: 'mine', prompt: 'Other work' })).toContain('Another order has the id');
});

test('a cancel ends a run at once only if no machine can have started it', async () => {
  const { machine, must, start } = await desk();
  const sync = machine('box');
  await sync();
  const unsent = await start();
  expect((await must(`POST /api/runs/${unsent.id}/cancel`, {})).status).toBe('cancelled');
  const sent = await start();
  expect((await sync()).orders).toMatchObject([{ id: sent.id }]);
  expect((await must(`POST /api/runs/${sent.id.slice(0, 6)}/cancel`, {})).status).toBe('queued');
  expect(await sync()).toEqual({ orders: [], overdue: [], live: [{ id: sent.id, cancel: true }] });
});

test('a silent machine loses its live runs, keeps its queued ones, and has the last word if it returns', async () => {
  const { machine, must, ask, start, state, list } = await desk();
  const sync = machine('box');
  await sync();
  const [live, queued] = [await start({ machine: 'box' }), await start({ machine: 'box' })];
  await sync({ runs: [{ id: live.id, runId: 'r', status: 'running' }] });
  const reset = { machine: 'box', workspace: 'app', action: 'reset' };
  const stale = await must('POST /api/workspace-actions', reset);
  later(61);
  expect(await list('machines')).toMatchObject([{ status: 'offline' }]);
  expect(await state(live)).toMatchObject({ status: 'running', detail: 'box is offline' });
  expect((await ask('POST /api/workspace-actions', reset)).status).toBe(409);
  later(240);
  expect(await state(live)).toMatchObject({
    status: 'failed',
    detail: expect.stringContaining('silent for 5 minutes'),
  });
  expect((await state(queued)).status).toBe('queued');

  const { orders } = await sync({ runs: [{ id: live.id, runId: 'r', status: 'completed', detail: 'All done' }] });
  expect(orders.map(({ id }) => id)).toEqual([queued.id]);
  expect(await state(live)).toMatchObject({ status: 'completed', detail: 'All done' });
  expect((await must(`GET /api/workspace-actions/${stale.id}`)).text).toContain('Nothing was done');
});

test("a transcript's piece is added once, and no other machine can speak of the run", async () => {
  const { machine, ask, send, start, state } = await desk();
  const [own, other] = [machine('box'), machine('box')];
  await own();
  const run = await start();
  await own();
  const piece = (key, from, to, text) => send(`POST /api/runs/${run.id}/transcript`, { key, from, to, text });
  for (const _ of [1, 2]) expect((await piece(own.key, '0-0', '0-4', 'one\n')).body).toEqual({ cursor: '0-4' });
  expect((await piece(other.key, '0-4', '0-9', 'fake\n')).status).toBe(403);
  await piece(own.key, '0-4', '0-8', 'two\n');
  expect(await other({ runs: [{ id: run.id, prompt: 'x', status: 'completed' }] })).toEqual({
    orders: [],
    overdue: [],
    live: [],
  });
  expect(await state(run)).toMatchObject({ status: 'queued', machine: 'box' });
  expect((await ask(`GET /api/runs/${run.id}/transcript`)).body).toMatchObject({ text: 'one\ntwo\n', ended: false });
});

test('an action whose reply was lost is overdue after a minute', async () => {
  const { machine, must } = await desk();
  const sync = machine('box');
  await sync();
  const { id } = await must('POST /api/workspace-actions', { machine: 'box', workspace: 'app', action: 'reset' });
  expect(await sync()).toMatchObject({ orders: [{ id }], overdue: [] });
  later(61);
  expect(await sync()).toMatchObject({ orders: [{ id }], overdue: [id] });
});

test('ended runs expire with their transcripts, and live ones never do', async () => {
  const { machine, start, send, list, store } = await desk();
  const sync = machine('box');
  await sync();
  const [ended, live] = [await start({ machine: 'box' }), await start({ machine: 'box' })];
  await send(`POST /api/runs/${ended.id}/transcript`, { key: sync.key, from: '0-0', to: '0-1', text: 'x' });
  await sync({ runs: [{ id: ended.id, status: 'completed' }] });
  const left = async () => {
    tidyRuns({ store, logs: { keepDays: 1, totalMegabytes: 1 } });
    return [(await list('runs')).map(({ id }) => id), readdirSync(join(store.directory, 'uploads')).length];
  };
  expect(await left()).toEqual([[live.id, ended.id], 1]);
  later(86_401);
  expect(await left()).toEqual([[live.id], 0]);
});

test('only a word that starts with @ or # is completed', () => {
  const machines = [{ agents: ['claude', 'codex'], sessions: [{ id: 'ab12', title: 'Fix the login' }] }];
  const offered = (text) => mentionsFor(text, machines).offers.map(({ reference }) => reference);
  expect(offered('Ask @')).toEqual(['@<claude>', '@<codex>']);
  expect(mentionsFor('Ask @<CO', machines)).toMatchObject({ start: 4, offers: [{ reference: '@<codex>' }] });
  expect(offered('See\n#login')).toEqual(['#<ab12>']);
  for (const text of ['me@co', '@<codex>', '@co ', 'plain', '']) expect(offered(text)).toEqual([]);
});
