import { expect, onTestFinished, test, vi } from 'vitest';
import { createToken } from '../../src/board/embedded/tokens.ts';
import { postNotice } from '../../src/runs/requests/notices.ts';
import { served } from '../server/served.js';
import { kill, nightShop } from '../support/night.js';
import { scratch } from '../support/scratch.js';
import { ASKS, asked, SCOPE, storeOf } from './rig.js';

const STUB = ['--agent', 'stub', '--permissions', 'ask'];
const FILING = { projectId: 'VP', kind: 'permission', status: 'waiting', tool: 'Bash', text: 'make' };

/** A board on one machine, a worker's `shop` on another or the same, and a person's `laptop`. */
async function fleet({ together = false } = {}) {
  const shop = await nightShop({ script: ASKS });
  const hub = together ? shop : scratch();
  await hub.ok(['board', 'project', 'create', 'VP']);
  const tokenOf = async (...args) => (await hub.json(['board', 'token', 'create', ...args, '--project', 'VP'])).token;
  const [token, own] = [await tokenOf('night'), await tokenOf('Pat', '--person')];
  async function serve(port = '0') {
    const server = hub.start(['board', 'serve', '--port', port], { env: { VP_BOARD_URL: '', VP_BOARD_TOKEN: '' } });
    const [, url] = await server.until(/(http:\S+)\/login/);
    return { ...server, url };
  }
  const server = await serve();
  Object.assign(shop.env, { VP_BOARD_URL: server.url, VP_BOARD_TOKEN: token });
  const laptop = scratch({ env: { VP_BOARD_URL: server.url, VP_BOARD_TOKEN: own } });
  return { shop, hub, laptop, server, token, serveAgain: () => serve(new URL(server.url).port) };
}

test.each([
  ['another machine', false],
  ["the board's own machine and store", true],
])('a worker on %s gets the answer that a person gives on the board', async (_, together) => {
  const { shop, laptop } = await fleet({ together });
  await shop.plan();
  const worker = shop.startWork();
  const id = await asked(worker);

  for (const machine of [shop, laptop]) expect(await machine.json(['inbox'])).toMatchObject([{ id, taskKey: 'VP-1' }]);
  await laptop.ok(['board', 'answer', 'VP-1', 'Teal']);

  expect((await worker.done).stdout).toContain('Answered by Pat: Teal');
  expect([shop.g('show', 'vp-1:answer.txt'), await laptop.json(['inbox'])]).toEqual(['Teal', []]);
});

test("an answer on the worker's own machine takes the request off the board", async () => {
  const { shop, laptop } = await fleet();
  await shop.plan();
  const worker = shop.startWork();
  const id = await asked(worker);

  await shop.cli(['inbox', 'answer', id, 'Teal']);
  await worker.done;

  expect((await laptop.vp(['inbox', 'answer', id, 'Red'])).stderr).toContain('is closed');
  expect(shop.g('show', 'vp-1:answer.txt')).toBe('Teal');
});

test('a request made while the board is away reaches it, and so does an answer given while it is away', async () => {
  const { shop, hub, laptop, server, serveAgain } = await fleet();
  const gate = shop.gate();
  shop.setScript(`${gate.wait}; ${ASKS}`);
  await shop.plan();
  const worker = shop.startWork();
  await gate.reached();
  await kill(server);
  gate.open();
  const id = await asked(worker);
  expect(await shop.vp(['inbox'])).toMatchObject({ code: 1, stdout: expect.stringContaining(id) });

  const second = await serveAgain();
  await expect.poll(() => laptop.ok(['inbox']), { timeout: 30_000 }).toContain(id);
  await kill(second);
  await hub.ok(['inbox', 'answer', id, 'Teal']);
  await serveAgain();

  expect((await worker.done).stdout).toContain('Handed VP-1 over');
  expect(shop.g('show', 'vp-1:answer.txt')).toBe('Teal');
});

test('a card that a remote worker parked keeps its id and choices on the board', async () => {
  const { shop, laptop } = await fleet();
  await shop.plan();
  const worker = shop.startWork(['--answer-wait', '0.2s']);
  const id = await asked(worker);
  await worker.done;

  expect(await laptop.json(['inbox'])).toMatchObject([{ id, status: 'parked', choices: ['Teal', 'Red'] }]);
  expect(await laptop.ok(['inbox', 'answer', id, 'Red'])).toContain('is unblocked');
  await shop.work();

  expect([shop.g('show', 'vp-1:answer.txt'), await shop.json(['inbox'])]).toEqual(['Red', []]);
});

test("a worker's token cannot approve or revoke, and a person's rule serves the project's later runs", async () => {
  const { shop, laptop, server, token } = await fleet();
  const otherWorker = scratch({ env: { VP_BOARD_URL: server.url, VP_BOARD_TOKEN: token } });
  for (const title of ['One', 'Two']) await shop.plan(title, '--details', 'stub: permission-then-finish');
  const worker = shop.startWork(STUB);
  const id = await asked(worker);

  expect((await otherWorker.vp(['inbox', 'allow', id])).stderr).toContain("the token is a worker's");
  await laptop.ok(['inbox', 'allow', id, '--always', '--match', 'git *']);

  const { stdout } = await worker.done;
  expect([stdout.match(/asks for permission/g).length, stdout]).toEqual([1, expect.stringContaining('Handed over 2')]);
  const [rule] = await laptop.json(['inbox', 'rules']);
  expect((await otherWorker.vp(['inbox', 'revoke', rule.id])).code).toBe(1);
  expect(await laptop.json(['inbox', 'revoke', rule.id])).toMatchObject({ pattern: 'git *', createdBy: 'Pat' });
});

test('a notice goes to the board, and its dismissal holds on both machines', async () => {
  const { shop, laptop, server } = await fleet();
  const post = (text) => postNotice(storeOf(shop), { scope: { ...SCOPE, board: server.url }, text });
  post('One');
  post('Two');
  await shop.cli(['inbox']);
  const [two, one] = await laptop
    .json(['inbox'])
    .then((items) => items.toSorted((a, b) => b.text.localeCompare(a.text)));

  await laptop.ok(['inbox', 'dismiss', one.id]);
  await shop.cli(['inbox', 'dismiss', two.id]);

  expect([await shop.json(['inbox']), await laptop.json(['inbox'])]).toEqual([[], []]);
});

test("filing can neither decide a request, nor reword it, nor touch another token's", async () => {
  const { send, ok, store, projects } = await served({ program: false });
  const other = { authorization: `Bearer ${createToken(store, 'Other', [projects[0].id]).token}` };
  const line = 'PUT /api/requests/00000000aa';
  await ok(line, FILING);

  const refused = [
    await send(line, { ...FILING, status: 'allowed' }),
    await send(line, { ...FILING, status: 'withdrawn' }, other),
    await send('PUT /api/requests/VP-1', FILING),
    await send('PUT /api/requests/00000000bb', { ...FILING, text: 'x'.repeat(50_000) }),
    await send('PUT /api/requests/00000000bb', { ...FILING, status: 'parked' }),
  ];

  expect(refused.map(({ status }) => status)).toEqual([400, 409, 400, 400, 400]);
  expect((await ok(line, { ...FILING, text: 'rm -r .' })).item).toMatchObject({ status: 'waiting', text: 'make' });
});

test('the request of a machine that falls silent cannot be decided, until it is heard from again', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const { send, ok, signIn } = await served({ program: false });
  const admin = await signIn();
  const allow = () => send('POST /api/requests/00000000aa/decision', { status: 'allowed' }, admin);
  await ok('PUT /api/requests/00000000aa', FILING);

  vi.setSystemTime(Date.now() + 31_000);
  expect([(await ok('GET /api/requests')).total, (await allow()).status]).toEqual([0, 409]);
  await ok('PUT /api/requests/00000000aa', FILING);

  expect([(await ok('GET /api/requests')).total, (await allow()).status]).toEqual([1, 200]);
});
