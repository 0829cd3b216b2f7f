// A real worker, on another machine than the board or on the same.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { describe, expect, onTestFinished, test } from 'vitest';
import { COMMIT, workshop } from '../support/workshop.js';
import { served } from './served.js';

const SECRET = 'a-secret-of-the-agent';
// So long that only an event can wake the worker within a test.
const POLL = ['--poll', '1h'];

async function setUp(where) {
  const shop = await workshop();
  const server = await served(where === 'local' ? { machine: shop } : {});
  const configure = (url) =>
    shop.configure({
      ...(where === 'remote' && { board: { url, token: server.token } }),
      agents: { mine: { env: { MY_API_KEY: SECRET } } },
    });
  configure(server.url);
  const events = createInterface({ input: await server.open('GET /api/events') }).on('error', () => {});

  /** Reads a route at each change, until its answer passes. */
  async function until(path, passes) {
    for (;;) {
      const changed = new Promise((resolve) => events.once('line', resolve));
      const { status, body } = await server.send(`GET /api/${path}`);
      if (status === 200 && passes(body)) return body;
      await changed;
    }
  }
  const cardIs = async (passes) => (await until('board/VP-1', ({ item }) => passes(item))).item;
  return { shop, server, configure, until, cardIs, plan: () => server.plan({ repositoryLocalPath: shop.repo }) };
}

describe.each(['remote', 'local'])('a %s worker', (where) => {
  test('wakes for a card, shows its transcript live and its diff, and carries out an accept', async () => {
    const { shop, server, until, cardIs, plan } = await setUp(where);
    const gate = shop.gate();
    shop.setScript(`echo "Using $MY_API_KEY"; ${gate.wait}; ${COMMIT}; echo Finished`);
    const worker = shop.startWork([...POLL, '--verify', 'true']);
    await worker.until(/No planned task/);
    await plan();
    const [run] = (await until('ideas/VP-1/transcripts', ({ items }) => items.length > 0)).items;
    const path = `ideas/VP-1/transcripts/${run.id}`;
    const first = await until(path, ({ text }) => text);
    expect([run, first]).toMatchObject([
      { kind: 'agent', status: 'running' },
      { text: 'Using [redacted]\n', ended: false },
    ]);
    gate.open();
    expect((await until(`${path}?cursor=${first.cursor}`, ({ ended }) => ended)).text).toBe(
      'Finished\n[Run completed]\n',
    );
    const { headSha } = await cardIs(({ column }) => column === 'review');
    expect(await until('ideas/VP-1/diff', () => true)).toEqual({
      text: expect.stringMatching(/^diff --git a\/work.txt.*\+VP-1\n$/s),
      truncated: false,
    });

    shop.write(`${shop.repo}/work.txt`, 'In the way\n');
    await server.ok('POST /api/board/VP-1/accept');
    expect(await cardIs(({ accept }) => accept.status === 'failed')).toMatchObject({
      column: 'review',
      accept: { error: expect.stringContaining('work.txt') },
    });
    shop.g('clean', '-fq');
    await server.ok('POST /api/board/VP-1/accept');
    expect(await cardIs(({ column }) => column === 'done')).not.toHaveProperty('accept');
    expect(shop.g('rev-parse', 'main')).toBe(headSha);
    expect((await server.ok('GET /api/ideas/VP-1/diff')).text).toContain('+VP-1');
  });
});

test('an uploaded diff spells out what could hide code, and still hides secrets', async () => {
  const { shop, server, plan } = await setUp('remote');
  shop.setScript(String.raw`printf '\033]0;hidden\007 \342\200\256 %s\n' "$MY_API_KEY" > run.sh; ${COMMIT}`);
  await plan();
  await shop.work(['--once']);
  const { text } = await server.ok('GET /api/ideas/VP-1/diff');
  expect(text).toContain('+<U+001B>]0;hidden<U+0007> <U+202E> [redacted]\n');
});

test('a worker with only a clone fails an accept with the way to do it, and merges nothing', async () => {
  const { shop, server } = await setUp('remote');
  const remote = `${shop.root}/app.git`;
  shop.g('clone', '-q', '--bare', shop.repo, remote);
  shop.configure({ board: { url: server.url, token: server.token }, allowedRemotes: [remote] });
  await server.plan({ repositoryRemoteUrl: remote });
  await shop.work(['--once']);
  await server.ok('POST /api/board/VP-1/accept');
  await shop.work(['--once']);
  const { column, accept, headSha } = (await server.ok('GET /api/board/VP-1')).item;
  expect([column, accept.status]).toEqual(['review', 'failed']);
  expect(shop.git(remote, 'log', '--format=%s', 'main')).toBe('Start');

  const [, fetch, command] = /git (fetch .*) && vp (.*)$/.exec(accept.error);
  shop.g('remote', 'add', 'origin', remote);
  shop.g(...fetch.split(' '));
  await shop.ok(command.split(' '), { cwd: shop.repo });
  expect(shop.g('rev-parse', 'main')).toBe(headSha);
});

test('a worker leaves an accept whose commit it lacks, and lands nothing but the commit that was handed over', async () => {
  const { shop, server, cardIs, plan } = await setUp('remote');
  for (const headSha of [shop.g('commit-tree', 'main^{tree}', '-p', 'main', '-m', 'Shown'), 'abcd1234']) {
    const { key } = await plan();
    await server.ok('POST /api/board/claim', { projectId: 'VP', assignee: 'other' });
    await server.ok(`POST /api/board/${key}/handover`, { assignee: 'other', branchName: 'work', headSha });
    await server.ok(`POST /api/board/${key}/accept`);
  }
  shop.g('branch', 'work', shop.g('commit-tree', 'main^{tree}', '-p', 'main', '-m', 'Never shown'));
  expect(await shop.work(['--once', '--verify', 'true'])).toMatchObject({ code: 0 });
  expect((await cardIs(() => true)).accept.error).toContain('has changed since it was shown');
  expect((await server.ok('GET /api/board/VP-2')).item.accept).toEqual({ status: 'pending' });
  expect(shop.g('log', '--format=%s', 'main')).toBe('Start');
});

test('a remote worker hears of a card planned while its stream was down, and of a stop', async () => {
  const { shop, server, configure, cardIs, plan, until } = await setUp('remote');
  const streams = [];
  const relay = createServer((near) => {
    const far = connect(new URL(server.url).port, '127.0.0.1');
    for (const socket of [near, far]) socket.on('error', () => {}).on('close', () => [near.destroy(), far.destroy()]);
    far.on('data', (bytes) => bytes.includes('text/event-stream') && relay.emit('stream', streams.push(near)));
    near.pipe(far).pipe(near);
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void relay.close());
  await once(relay, 'listening');
  configure(`http://127.0.0.1:${relay.address().port}`);
  const worker = shop.startWork(POLL);
  await Promise.all([once(relay, 'stream'), worker.until(/No planned task/)]);
  streams[0].destroy();
  await Promise.all([once(relay, 'stream'), plan()]);
  await cardIs(({ column }) => column === 'review');
  const [{ id }] = (await until('workers', ({ items }) => items[0].status === 'idle')).items;

  await server.ok(`POST /api/workers/${id}/stop`);
  expect(await worker.done).toMatchObject({ code: 0, output: expect.stringContaining('Stopped from the board') });
});

test('a card is handed over although its uploads hang or are refused, and the stream never opens', async () => {
  const shop = await workshop({ remote: true });
  const { board } = shop;
  board.fail(/mcp-info/, { status: 200, body: { tools: [], extensions: ['events', 'artifacts'] } });
  board.fail(/events|transcripts/, { hang: true }, 100);
  board.fail(/diff/, { status: 400 }, 100);
  await shop.plan();
  expect(await shop.work(['--once'])).toMatchObject({ code: 0 });
  expect(board.card('VP-1').column).toBe('review');
  const tried = board.requests.map(({ path }) => path.split('/').at(-1));
  expect(tried).toEqual(expect.arrayContaining(['events', 'transcripts', 'diff']));
});
