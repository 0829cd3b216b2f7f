import { once } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openBoard } from '../../src/host/board.ts';
import { holdClock, openRemote } from './boards.js';

const CLAIM = { project: 'VP', assignee: 'w' };
const failure = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );

test.each([
  ['a reset', { reset: true }, 'unavailable', /Cannot reach the board/],
  ['a dropped reply', { drop: true }, 'unavailable', /Cannot reach the board/],
  ['a cut body', { cut: true }, 'unavailable', /Cannot reach the board/],
  ['a login page', { status: 200, body: '<html>' }, 'unavailable', /not the board API's JSON/],
  ['other JSON', { status: 200, body: 'null' }, 'unavailable', /not the board API's JSON/],
  ['408', { status: 408 }, 'unavailable', /408/],
  ['502', { status: 502, body: '<html>' }, 'unavailable', /502/],
  ['401', { status: 401 }, 'unauthorized', /VP_BOARD_TOKEN/],
  ['403', { status: 403, body: { error: 'Not yours' } }, 'forbidden', /Not yours.*token/],
  ['a redirect', { status: 307, headers: { location: '/moved?s=1' } }, 'invalid', /redirects to \/moved\. /],
  [
    '400',
    { status: 400, body: { error: 'Bad', details: { fieldErrors: { task: ['Blank'] } } } },
    'invalid',
    /task: Blank/,
  ],
])('%s is tried once and classified', async (_, fault, kind, message) => {
  const { board, server } = await openRemote();
  server.fail(/claim/, fault);
  expect(await failure(board.claim(CLAIM))).toMatchObject({ kind, message: expect.stringMatching(message) });
  expect(server.requests).toHaveLength(1);
});

test('Retry-After is read as seconds or as a date', async () => {
  holdClock();
  vi.setSystemTime('2030-01-01T00:00:00Z');
  const { board, server } = await openRemote();
  const waits = [];
  for (const value of ['7', 'Tue, 01 Jan 2030 00:01:00 GMT', 'soon']) {
    server.fail(/claim/, { status: 429, headers: { 'retry-after': value } });
    waits.push((await failure(board.claim(CLAIM))).retryAfterMs);
  }
  expect(waits).toEqual([7000, 60_000, undefined]);
});

test('a request that hangs ends after 30 seconds, or when the board is closed', async () => {
  const { board, server } = await openRemote();
  server.fail(/claim/, { hang: true }, 2);
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  const timedOut = failure(board.claim(CLAIM));
  await server.waitFor(/claim/);
  vi.advanceTimersByTime(30_000).useRealTimers();
  expect(await timedOut).toMatchObject({ kind: 'unavailable', message: expect.stringContaining('no reply in 30s') });

  const abandoned = failure(board.claim(CLAIM));
  await server.waitFor(/claim/, 2);
  await board.close();
  expect(await abandoned).toMatchObject({ kind: 'unavailable' });
});

test('a reply past the size limit is refused', async () => {
  const { board, server } = await openRemote();
  server.fail(/claim/, { status: 200, body: ' '.repeat(129 * 1024 * 1024) });
  expect((await failure(board.claim(CLAIM))).message).toContain('over 128 MiB');
});

test('a token that the server echoes stays out of the message', async () => {
  const { board, server } = await openRemote();
  server.intercept(({ headers }) => ({ status: 500, body: { error: `Bad header ${headers.authorization}` } }));
  expect((await failure(board.projects())).message).toContain('Bad header Bearer [token])');
});

test('a board without workers says that it needs an upgrade', async () => {
  const { board } = await openRemote({ workerRoutes: false });
  for (const call of [() => board.claim(CLAIM), () => board.workers('VP'), () => board.signOff('w')]) {
    expect(await failure(call())).toMatchObject({
      kind: 'invalid',
      message: expect.stringMatching(/no route.*upgrade/),
    });
  }
});

test('a path prefix and a trailing slash work, and connections are reused', async () => {
  const { server } = await openRemote({ prefix: '/kanban' });
  const board = await openBoard({ url: `${server.url}/`, token: server.token });
  onTestFinished(board.close);
  let connections = 0;
  server.server.on('connection', () => connections++);
  for (let turn = 0; turn < 10; turn++) expect(await board.projects()).toHaveLength(2);
  expect(board.id).toBe(server.url);
  expect(connections).toBeLessThanOrEqual(2);
});

test('a proxy carries requests to other hosts, and never those to loopback', async () => {
  const { server: proxy } = await openRemote();
  for (const name of ['http_proxy', 'https_proxy']) vi.stubEnv(name, proxy.url);
  vi.stubEnv('no_proxy', '');
  onTestFinished(() => vi.unstubAllEnvs());

  await (await openRemote()).board.projects();
  expect(proxy.requests).toEqual([]);

  const plain = await openBoard({ url: 'http://board.invalid:3000', token: proxy.token });
  await plain.projects().finally(plain.close);
  expect(proxy.requests).toMatchObject([{ headers: { host: 'board.invalid:3000' } }]);

  const secure = await openBoard({ url: 'https://board.invalid', token: proxy.token });
  const refused = failure(secure.projects());
  const [tunnel, socket] = await once(proxy.server, 'connect');
  socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  expect([tunnel.url, tunnel.headers.authorization]).toEqual(['board.invalid:443', undefined]);
  await refused.finally(secure.close);
});

test.each([
  [/POST \/api\/ideas$/, { drop: true }, /may have been created/],
  [/ready$/, { status: 503 }, /VP-1 was created.*Mark it ready/],
  [/^PATCH/, { status: 503 }, /VP-1 was created.*vp board move VP-1 planned/],
])('an add that fails at %s leaves nothing claimable, and says what is left to do', async (step, fault, advice) => {
  const { board, server } = await openRemote();
  server.fail(step, fault);
  expect((await failure(board.add('VP', { title: 'A task' }, 'planned'))).message).toMatch(advice);
  expect(server.tasks()).toHaveLength(1);
  expect(await board.claim(CLAIM)).toMatchObject({ claimed: false });
});

test('a peek skips denied and assigned tasks, and foresees the sweep of an expired claim', async () => {
  const { board, server } = await openRemote({ sweep: false });
  for (const fields of [{}, { assignee: 'w' }, {}]) server.plan(fields);
  server.call('PATCH', '/api/ideas/VP-1', { status: 'denied' });
  await board.claim(CLAIM);
  expect(await board.peek(CLAIM)).toMatchObject({ claimed: false });
  server.expire('VP-3');
  expect(await board.peek(CLAIM)).toMatchObject({ claimed: true, card: { key: 'VP-3', attempts: 1 } });
  expect(server.requests.filter(({ method }) => method !== 'GET')).toHaveLength(1);
});
