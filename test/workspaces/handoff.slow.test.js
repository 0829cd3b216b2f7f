import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { startHttpBoard } from '../support/http-board.js';
import { needPrograms } from '../support/sandboxes.js';
import { START, travellers, WORK } from '../support/travellers.js';
import { expectRoundTrips } from './round-trip.js';

async function withWork(options) {
  const world = await travellers(START);
  const relay = await relayTo(world.server.url);
  const [here, away] = await Promise.all([0, 1].map(() => world.traveller({ url: relay.url, ...options })));
  here.sh(`git switch -qc fix; ${WORK}`);
  return { ...world, relay, here, away, work: here.files(), status: here.status() };
}

/** Stands before the board. `meddle(line, body)` may return `{ body }` to send, or `{ drop: 'request' | 'reply' }`. */
async function relayTo(url) {
  const relay = { meddle() {}, seen: '' };
  const server = createServer(async (incoming, outgoing) => {
    const { method, url: path, headers } = incoming;
    const sent = String(await buffer(incoming));
    relay.seen += sent;
    const { drop, body = sent } = (await relay.meddle(`${method} ${path}`, sent)) ?? {};
    if (drop === 'request') return outgoing.destroy();
    const [reply] = await once(request(url + path, { method, headers }).end(body), 'response');
    if (drop) reply.resume().on('end', () => outgoing.destroy());
    else reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return Object.assign(relay, { url: `http://127.0.0.1:${server.address().port}` });
}

test('any tree of files makes the round trip', () => expectRoundTrips(Number(process.env.VP_TEST_RUNS ?? 25)), 600_000);

test('a push that fails resets nothing, stores nothing, and tells nobody the address of origin', async () => {
  const { here, hub, origin, relay, work, status, handoffs, there } = await withWork();
  const hook = hub.write(join(origin, 'hooks/pre-receive'), '#!/bin/sh\necho Not today >&2; exit 1\n', 0o755);
  const declined = await here.act('handoff');
  rmSync(hook);
  there('branch', 'fix', there('commit-tree', '-p', 'main', '-m', 'Theirs', 'main^{tree}'));
  const diverged = await here.act('handoff');
  here.g('remote', 'set-url', 'origin', `${relay.url.replace('//', '//me:PASSWORD@')}/app.git?token=TOKEN`);
  relay.meddle = (line) => line.includes('app.git') && { drop: 'request' };
  const unreachable = await here.act('handoff');

  expect(declined.stderr).toMatch(/Could not push fix, so nothing was reset in app\..*Not today/);
  expect(diverged.stderr).toContain('has commits from someone else');
  expect(unreachable.stderr).toContain('Could not push fix');
  expect(unreachable.output).not.toMatch(/PASSWORD|TOKEN/);
  expect([declined.code, diverged.code, unreachable.code]).toEqual([1, 1, 1]);
  expect([here.files(), here.status(), await handoffs()]).toEqual([work, status, []]);
  expect(there('log', '-1', '--format=%s', 'fix')).toBe('Theirs');
});

test('an upload that fails at any request, or is damaged, resets nothing, and the next try stores one hand-off', async () => {
  const { here, away, relay, handoffs } = await withWork();
  here.put('large', randomBytes(1_500_000));
  const [work, status] = [here.files(), here.status()];
  const damage = (body) => body.replace(/(?<="data":".{100})./, (letter) => (letter === 'A' ? 'B' : 'A'));
  const faults = [
    [/^POST \S+handoffs$/, () => ({ drop: 'reply' })],
    [/^PUT .*parts\/1/, () => ({ drop: 'request' })],
    [/^PUT .*parts\/0/, (body) => ({ body: damage(body) })],
    [/seal$/, () => ({ drop: 'request' })],
    [/seal$/, () => ({ drop: 'reply' })],
  ];
  for (const [index, [pattern, fault]] of faults.entries()) {
    relay.meddle = (line, body) => (pattern.test(line) ? fault(body) : undefined);
    const { code, stderr } = await here.act('handoff');
    expect([code, stderr]).toEqual([1, expect.stringContaining('Could not store the patch on the board')]);
    expect([here.files(), here.status()]).toEqual([work, status]);
    expect(await handoffs()).toHaveLength(index === faults.length - 1 ? 1 : 0);
  }

  relay.meddle = () => {};
  await here.must('handoff');
  await away.must('receive');

  expect([away.files(), (await handoffs()).length]).toEqual([work, 1]);
  expect(relay.seen).not.toContain('app.git');
});

test('an edit that is made during the upload is not reset', async () => {
  const { here, relay } = await withWork();
  relay.meddle = (line) => void (line.endsWith('seal') && here.put('empty', 'typed meanwhile'));

  const { stderr } = await here.act('handoff');

  expect(stderr).toContain('changed meanwhile, so it was not reset');
  expect(here.files().empty).toBe('file typed meanwhile');
});

test('a kill before any step of a hand-off or of its receiving loses nothing', { timeout: 600_000 }, async () => {
  const { here, away, server, handoffs, there } = await withWork();
  const steps =
    'status|update-index|write-tree|apply|push|fetch|commit-tree|update-ref|read-tree|checkout|checkout-index';
  /** Runs the action with a git that kills vp in place of its step of this number. False if there is no such step. */
  async function killed(machine, action, step) {
    const counter = machine.write('steps', '');
    const script = `case $1 in ${steps}) echo >> ${counter}; [ $(wc -l < ${counter}) -lt ${step} ] || { kill -9 $PPID; exit 1; } ;; esac`;
    machine.write('shim/git', `#!/bin/sh\n${script}\nexec /usr/bin/git "$@"\n`, 0o755);
    const env = { PATH: `${machine.root}/shim:${machine.env.PATH}` };
    return (await machine.vp(['workspace', ...action], { cwd: machine.repo, env })).signal === 'SIGKILL';
  }
  const work = here.files();
  for (const machine of [here, away]) machine.run('cp', ['-a', 'app', 'saved']);

  let kills = 0;
  for (let step = 1, more = true; more; step++) {
    const sender = await killed(here, ['handoff'], step);
    if ((await handoffs()).length === 0) expect(here.files(), `step ${step}`).toEqual(work);
    if (sender) await here.must('handoff');
    expect([here.status(), (await handoffs()).length], `step ${step}`).toEqual([['## fix...origin/fix'], 1]);
    const receiver = await killed(away, ['receive'], step);
    if (receiver && (await away.act('receive')).code !== 0)
      for (const kind of ['reset', 'receive']) await away.must(kind);
    expect(away.files(), `step ${step}`).toEqual(work);

    more = sender || receiver;
    kills += sender + receiver;
    await server.ok(`DELETE /api/handoffs/${(await handoffs())[0].id}`);
    there('branch', '-D', 'fix');
    for (const machine of [here, away]) machine.run('sh', ['-c', 'rm -rf app; cp -a saved app']);
  }
  expect(kills).toBeGreaterThan(25);
});

test('a patch is merged with what origin has gained, and one that conflicts is written beside the checkout', async () => {
  const { traveller } = await travellers({ list: '1\n2\n3\n4\n5\n' });
  const [here, away] = await Promise.all([traveller(), traveller()]);
  const handOffThenPush = async (branch, edit) => {
    here.sh(`git switch -qc ${branch} main; sed -i s/1/one/ list; echo new > new`);
    await here.must('handoff');
    here.sh(`sed -i ${edit} list; git commit -qam Later; git push -q origin HEAD`);
  };
  await handOffThenPush('merges', 's/3/three/');
  await handOffThenPush('conflicts', 's/1/uno/');

  expect((await away.act('receive')).stderr).toMatch(/Several hand-offs wait.*\n\w+ conflicts, .*\n\w+ merges, /);
  await away.must('receive', '--handoff', 'merges');
  expect(away.files()).toEqual({ list: 'file one\n2\nthree\n4\n5\n', new: 'file new\n' });
  expect((await away.act('receive')).stderr).toMatch(/has uncommitted changes:\n M list\n\?\? new/);
  await away.must('stash');
  const { code, stderr } = await away.act('receive');

  const [, command, file] = /\n {2}(git apply .* (\S+))\n/.exec(stderr);
  expect([code, file, away.status()]).toEqual([
    1,
    expect.stringMatching(/home\/app\.handoff-\w+\.patch$/),
    ['## conflicts...origin/conflicts'],
  ]);
  away.sh(`${command} || true`);
  expect(away.files()).toEqual({ list: expect.stringMatching(/<<<.*\nuno\n===.*\none\n/), new: 'file new\n' });
});

test("receiving overwrites no ignored file or hidden edit, and saves the branch's own commits", async () => {
  const { traveller } = await travellers({ config: 'old\n' });
  const [here, away] = await Promise.all([traveller(), traveller()]);
  here.sh('git switch -qc fix; echo theirs > notes; echo theirs > config');
  const [id] = /(?<=--handoff )\w+/.exec(await here.must('handoff'));
  away.sh(`git switch -qc fix; git commit -qm Mine --allow-empty; echo notes > .git/info/exclude; echo mine > notes
    git update-index --assume-unchanged config; echo mine > config`);

  const first = await away.act('receive');
  away.sh('git update-index --no-assume-unchanged config; cp config ../config; git checkout config');
  const second = await away.act('receive', '--handoff', id);

  expect([first.stderr, second.stderr]).toEqual(
    ['config', 'notes'].map((name) => expect.stringContaining(`${name} is in the way`)),
  );
  expect([readFileSync(join(away.home, 'config'), 'utf8'), away.files().notes]).toEqual(['mine\n', 'file mine\n']);
  away.sh(/ {2}(git switch .*)/.exec(first.stderr)[1]);
  expect(away.g('log', '-1', '--format=%s')).toBe('Mine');
});

test('what cannot travel whole is refused before anything is pushed', async () => {
  const { here, there } = await withWork();
  const refusalAfter = async (script) => {
    here.sh(script);
    return (await here.act('handoff')).stderr;
  };
  expect(await refusalAfter('git init -q inner')).toContain('?? inner/ (a repository of its own)');
  expect(await refusalAfter('rm -rf inner; truncate -s 20G huge')).toContain('is over 32 MiB');
  expect(await refusalAfter('rm huge; head -c 30000000 /dev/urandom > tool')).toContain('is over 32 MiB');
  const crypt = 'git checkout -q tool; git config filter.crypt.clean rev; echo "empty filter=crypt" >> .gitattributes';
  expect(await refusalAfter(crypt)).toMatch(/\?\? empty\nThey need a git filter/);
  expect(await refusalAfter('git switch -q --detach')).toContain('is on no branch');
  expect(there('branch')).toBe('* main');
});

test('a plain vibepod-board is refused, with nothing pushed', async () => {
  const { here, there, work } = await withWork();
  const board = await startHttpBoard();
  onTestFinished(board.close);
  here.configure({ board: { url: board.url, token: board.token } });
  expect((await here.act('handoff')).stderr).toContain('was added for the board');
  await here.must('remove', 'app');
  await here.must('add');

  for (const kind of ['handoff', 'receive', 'handoffs']) {
    expect(await here.act(kind)).toMatchObject({ code: 1, stderr: expect.stringContaining('cannot store hand-offs') });
  }
  expect([here.files(), there('branch')]).toEqual([work, '* main']);
});

test("hand-offs are listed and removed, and the board checks a sender's word", async () => {
  const { here, away, server } = await withWork();
  await here.must('handoff');
  await here.must('handoff');
  const [item, ...others] = JSON.parse(await away.must('handoffs', '--json'));
  const outsider = { authorization: `Bearer ${server.tokenFor(server.projects[1]).token}` };
  const statusOf = async (...request) => (await server.send(...request)).status;

  expect([await away.must('handoffs'), others]).toEqual([expect.stringMatching(/ 21 +waiting +fix\n/), []]);
  expect(await statusOf(`GET /api/handoffs/${item.id}/parts/0`, undefined, outsider)).toBe(404);
  expect((await server.ok('GET /api/handoffs', undefined, outsider)).items).toEqual([]);
  expect(await statusOf('POST /api/handoffs', { ...item, bytes: 2 ** 25 + 1 })).toBe(400);
  expect(await statusOf(`PUT /api/handoffs/${item.id}/parts/1`, { data: 'eA==' })).toBe(400);
  const other = Buffer.alloc(item.bytes).toString('base64');
  await server.ok(`PUT /api/handoffs/${item.id}/parts/0`, { data: other });
  expect((await server.ok(`GET /api/handoffs/${item.id}/parts/0`)).data).not.toBe(other);

  await away.must('handoffs', '--remove', item.id);
  expect((await away.act('receive')).stderr).toContain('No hand-off waits');
  expect(server.store.all('SELECT * FROM handoff_parts')).toEqual([]);
  for (let n = 0; n < 50; n++) await server.ok('POST /api/handoffs', { ...item, branch: `b${n}` });
  expect(await statusOf('POST /api/handoffs', item)).toBe(409);
});

test('Git LFS files travel, committed or not, and never to a server that the files name', async (context) => {
  needPrograms(context, 'git-lfs');
  const { traveller, origin } = await travellers({ '.gitattributes': '*.bin filter=lfs -text\n' });
  const [here, away] = await Promise.all([traveller(), traveller()]);
  for (const { g } of [here, away]) g('lfs', 'install', '--skip-repo');
  for (const { g } of [here, away]) g('remote', 'set-url', 'origin', `file://${origin}`);
  here.sh('git switch -qc fix; echo one > one.bin; echo two > two.bin');
  await here.must('commit', '-m', 'Large files');
  here.sh(`echo edited > two.bin; git config -f .lfsconfig lfs.url file://${here.root}/elsewhere`);

  expect(here.g('show', 'HEAD:one.bin')).toContain('git-lfs.github.com');
  expect((await here.act('handoff')).stderr).toContain('.lfsconfig');
  expect(existsSync(join(here.root, 'elsewhere'))).toBe(false);
  here.sh('rm .lfsconfig');
  await here.must('handoff');
  await away.must('receive');

  expect(away.files()).toMatchObject({ 'one.bin': 'file one\n', 'two.bin': 'file edited\n' });
  expect([here.files()['two.bin'], here.status()]).toEqual(['file two\n', ['## fix...origin/fix']]);
});

test('a shallow, sparse clone receives files outside its cone, and hands them back', async () => {
  const { traveller, origin } = await travellers({ 'in/a': 'a\n', 'out/b': 'b\n' });
  const [here, away] = await Promise.all([traveller(), traveller()]);
  away.run('sh', [
    '-ec',
    `rm -rf app; git clone -q --depth 1 file://${origin} app; git -C app sparse-checkout set --sparse-index in`,
  ]);
  here.sh(
    'git switch -qc fix; git commit -qm More --allow-empty; echo more >> in/a; echo more >> out/b; echo c > out/c',
  );
  const work = here.files();

  await here.must('handoff');
  await away.must('receive');
  expect(away.files()).toEqual(work);
  await away.must('handoff');
  await here.must('receive');

  expect([here.files(), away.status()]).toEqual([work, ['## fix']]);
});
