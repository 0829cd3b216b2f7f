import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { inside, mcpScript, resultsOf, workOneCard } from '../support/inside.js';
import { KINDS } from '../support/sandboxes.js';
import { processesWith } from '../support/sandboxes-owner.js';
import { COMMIT, workshop } from '../support/workshop.js';

const CURRENT = ['tools/call', { name: 'current', arguments: {} }];
const ENDLESS = 'with recursive n(i) as (select 1 union all select i + 1 from n) select count(*) from n';
const folders = (shop) => readdirSync(join(shop.stateDir, 'api'));
const eventually = (check) => vi.waitFor(check, { timeout: 30_000 });

async function expectWorkingApi(run) {
  const [current] = resultsOf(await run.ok(mcpScript([CURRENT])));
  expect(current.content[0].text).toContain('The open card');
  const { rows } = await run.json(`NODE_OPTIONS=--require=/missing vp query --json --sql 'select key from projects'`);
  expect(rows).toEqual([{ key: 'VP' }]);
}

test.for([...KINDS, 'none'])('tools and commands work in %s, with no network and no root', async (kind) => {
  const shop = await workshop({ kind, ordinaryUser: true });
  const run = await inside(shop);
  if (shop.image) expect((await run.sh('command -v node')).stdout).toBe('');
  await expectWorkingApi(run);
  if (kind !== 'none') expect((await run.sh('touch /run/vp/planted')).code).not.toBe(0);
  expect((await run.leave()).code).toBe(0);
  expect(folders(shop)).toEqual([]);
});

test("a remote engine carries the socket through the image's Node, and a run without one still works", async () => {
  const shop = await workshop({ kind: 'podman' });
  const address = `unix://${shop.root}/podman.sock`;
  const service = spawn('podman', ['--log-level=info', 'system', 'service', '--time=0', address], { env: shop.env });
  const ended = once(service, 'exit');
  onTestFinished(() => service.kill() && ended);
  await new Promise((resolve) => service.stderr.on('data', (text) => /API service listening/.test(text) && resolve()));
  shop.env.CONTAINER_HOST = address;

  const bare = await inside(shop, { name: 'bare' });
  expect(await bare.sh('vp status')).toMatchObject({ code: 127, stderr: expect.stringContaining('needs node') });
  expect((await bare.leave()).code).toBe(0);

  const libraries = spawnSync('ldd', [process.execPath], { encoding: 'utf8' }).stdout.match(/(?<==> )\S+libstdc\S+/g);
  const mounts = [`${shop.root}/agent`, process.execPath, ...(libraries ?? [])].map((path) => `${path}:ro`);
  const env = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin` };
  shop.configure({ agents: { mine: { mounts: [...mounts, `${shop.shared}:rw`], env } } });
  const run = await inside(shop);
  await run.ok('test -S /dev/shm/vp.sock');
  await expectWorkingApi(run);
  expect((await run.leave()).code).toBe(0);
});

test('a token is in no file, argument list or transcript, and is of no use to another run', async () => {
  const shop = await workshop();
  const parallel = { begin: () => workOneCard(shop, '--parallel', '--name', 'second'), name: 'second' };
  const [first, second] = [await inside(shop), await inside(shop, parallel)];
  await first.ok('echo $VP_RUN_TOKEN >$SHARED/token');
  const token = shop.read('token').trim();
  expect(token).toMatch(/^vpr_.{32}$/);
  expect(await second.sh('VP_RUN_TOKEN=$(cat $SHARED/token) vp tool current')).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining("not this run's token"),
  });
  await first.ok('echo "mine is $VP_RUN_TOKEN" >&7');
  await first.ok(`vp tool propose "{\\"title\\": \\"Keep $VP_RUN_TOKEN\\"}"`);
  expect(processesWith(token)).toEqual([]);
  const holders = () => spawnSync('grep', ['-rlF', '-Dskip', '-f-', shop.home], { input: token }).stdout.toString();
  expect(holders()).toBe('');
  await Promise.all([first.leave(), second.leave()]);
  expect(holders()).toBe('');
  expect(await shop.cli(['task', 'logs', 'VP-1'])).toContain('mine is [redacted]');
});

test('a command ends with its client and with a killed owner, whose folder the next owner removes', async () => {
  const shop = await workshop();
  const run = await inside(shop);
  const mark = `${ENDLESS} -- ${shop.root}`;
  const onHost = () => processesWith(mark).filter((line) => line.includes('bin/vp query'));
  const begin = () => run.ok(`vp query --timeout 1m --sql '${mark}' >/dev/null 2>&1 & echo $! >/tmp/client`);
  await begin();
  await eventually(() => expect(onHost()).toHaveLength(1));
  await run.ok('kill -9 $(cat /tmp/client)');
  await eventually(() => expect(onHost()).toEqual([]));

  await begin();
  await eventually(() => expect(onHost()).toHaveLength(1));
  run.worker.child.kill('SIGKILL');
  await eventually(() => expect(onHost()).toEqual([]));
  expect(folders(shop)).toHaveLength(1);
  shop.setScript(COMMIT);
  expect((await shop.work(['--once'])).code).toBe(0);
  expect(folders(shop)).toEqual([]);
});

test('bad input to a tool is refused in words, and the run goes on', async () => {
  const shop = await workshop();
  const run = await inside(shop);
  const call = (name, input) => ['tools/call', { name, arguments: input }];
  const calls = [
    call('report', { kind: 'approved', text: 'x' }),
    call('report', { kind: 'progress', text: 'x'.repeat(4001) }),
    call('ask', { text: ' ' }),
    call('current', { runId: 'another' }),
    call('answer', {}),
  ];
  const results = resultsOf(await run.ok(mcpScript(calls)));
  expect(results.map(({ isError, error }) => Boolean(isError ?? error))).toEqual(calls.map(() => true));
  for (const [words, why] of [
    ['tool constructor', 'There is no tool'],
    ['tool report nonsense', 'one JSON object'],
    ['query --sql-file /missing', 'Cannot read /missing'],
    ['query --sql-file /dev/zero', 'over 1 MB'],
  ]) {
    expect((await run.sh(`vp ${words}`)).stderr).toContain(why);
  }
  const done = ['tools/call', { name: 'report', arguments: { kind: 'done', text: 'Finished.' } }];
  const reports = resultsOf(await run.ok(mcpScript(Array(21).fill(done))));
  expect(reports.filter(({ isError }) => isError)).toMatchObject([
    { content: [{ text: 'This run has used all of its 20 final reports.' }] },
  ]);
  expect((await run.leave()).code).toBe(0);
});

test('a client that sends junk, floods or never reads harms nobody but its run', async () => {
  const shop = await workshop();
  const run = await inside(shop);
  shop.write(
    join(shop.shared, 'careless.cjs'),
    `const { once } = require('events');
    const open = () => require('net').connect('/run/vp/api.sock').on('error', () => {});
    const opening = (args) => JSON.stringify({ token: process.env.VP_RUN_TOKEN, args, input: '' }) + '\\n';
    const ping = '{"jsonrpc":"2.0","id":1,"method":"ping"}\\n';
    function lastWords(text) {
      let heard = '';
      const socket = open().on('data', (more) => (heard = (heard + more).slice(-300)));
      socket.write(text);
      return new Promise((resolve) => socket.on('close', () => resolve(heard)));
    }
    (async () => {
      const said = [];
      for (const text of ['junk\\n', 'null\\n', opening(7), opening(['a\\0b']), 'x'.repeat(9e6)]) said.push(await lastWords(text));
      said.push(await lastWords(opening(['mcp']) + 'junk\\n' + 'x'.repeat(2e6)));
      const deaf = open().pause();
      deaf.write(opening(['mcp']) + ping.repeat(15000));
      const idle = Array.from({ length: 15 }, open);
      await Promise.all(idle.map((socket) => once(socket, 'connect')));
      said.push(await lastWords(''));
      for (const socket of idle) socket.end().resume();
      await Promise.all(idle.map((socket) => new Promise((resolve) => socket.on('close', resolve))));
      said.push(await lastWords(opening(['mcp']) + ping.repeat(20000)));
      console.log(JSON.stringify(said));
      deaf.destroy();
    })();`,
  );
  const said = await run.json('node $SHARED/careless.cjs');
  const expected = ['token', 'token', 'malformed', 'NUL', 'over 8 MB', 'over 1 MB', '16 calls', '20000 messages'];
  expect(said).toEqual(expected.map((words) => expect.stringContaining(words)));
  expect((await run.leave()).code).toBe(0);
  expect((await shop.show()).card.column).toBe('review');
});
