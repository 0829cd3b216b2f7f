import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ENGINES } from '../support/sandboxes.js';
import { commit, office, script } from './office.js';

const MERGE = 'git merge -q "$(grep -oE "[0-9a-f]{40}" /tmp/result)"';

test("a synchronous child borrows its parent's lock and job, and the parent can merge its work", async () => {
  const shop = await office({ config: { daemon: { jobs: 1 } } });
  const grandchild = shop.delegated(commit('deep'));
  const child = shop.delegated(`vp task create mine ${grandchild} --sync > /tmp/result`, MERGE);

  const parent = await shop.finish(['mine', script(`vp task create mine ${child} --sync > /tmp/result`, MERGE)]);

  expect(shop.g('show', `${parent.branch}:deep`)).toBe('deep');
  expect((await shop.settled()).map(({ status, depth }) => `${status} ${depth}`)).toEqual(
    [0, 1, 2].map((n) => `completed ${n}`),
  );
});

test("a card's agent delegates synchronously, and the child has the worker's confinement and variables", async () => {
  const shop = await office({ config: { sandbox: 'none', network: 'host' } });
  const child = shop.delegated('echo "$PWD $GIVEN" > where', commit('helped'));
  const lines = ['vp task create mine Later 2> refusal', `vp task create mine ${child} --sync > /tmp/result`, MERGE];
  await shop.plan('Delegate', '--details', script(...lines));

  const { output } = await shop.work([
    '--once',
    '--sandbox',
    'bubblewrap',
    '--network',
    'none',
    '--permissions',
    'ask',
    ...['-e', 'GIVEN=by-the-worker'],
  ]);

  expect((await shop.show()).card.column, output).toBe('review');
  expect(shop.g('show', 'vp-1:where', 'vp-1:refusal')).toMatch(/^\/workspace by-the-worker\n.*Add --sync/);
  expect(await shop.json(['session', 'list', '--all'])).toMatchObject([
    { project: 'VP', launch: { sandbox: 'bubblewrap', network: 'none', permissions: 'ask' } },
  ]);
});

test("a worker's variables leave the disk with a turn that delegated nothing", async () => {
  const shop = await office();
  await shop.plan('Alone', '--details', script(commit('alone')));

  expect(await shop.work(['--once', '-e', 'API_TOKEN=a-very-secret-value'])).toMatchObject({ code: 0 });

  expect(readdirSync(join(shop.stateDir, 'variables'))).toEqual([]);
});

test('a task waits for the worker that holds the profile, and says so', async () => {
  const shop = await office();
  const gate = shop.gate();
  await shop.plan('Hold', '--details', script(gate.wait, commit('card')));
  shop.startWork(['--once', '--name', 'nightly']);
  await gate.reached();

  const { id } = await shop.create(['mine', script('true')]);

  expect(await shop.reaches(id, 'waiting NOT NULL')).toMatchObject({
    status: 'queued',
    waiting: expect.stringMatching(/^nightly/),
  });
  gate.open();
  expect(await shop.ended(id)).toMatchObject({ status: 'completed' });
});

test('a waiter that gives up leaves the result to a callback, and following a child lends it the lock', async () => {
  const shop = await office();
  const gate = shop.gate();
  const [slow, quick] = [shop.delegated(gate.wait, 'echo Slow result'), shop.delegated('exit 7')];
  const follow = `vp task logs --follow "$(vp task create mine ${quick} | grep -oE '[0-9a-f]{12}' | head -1)"`;

  const parent = await shop.finish(['mine', script(follow, `! vp task create mine ${slow} --sync --wait-timeout 1s`)]);
  await gate.reached();
  gate.open();

  expect(parent.result).toMatch(/\[Run failed: .*code 7.*Its result will come as a callback/s);
  const callbacks = (await shop.settled()).filter(({ callbackOf }) => callbackOf).map(({ id }) => shop.promptOf(id));
  expect(callbacks).toEqual([expect.stringMatching(/has failed.*code 7/s), expect.stringContaining('Slow result')]);
});

test('depth and fan-out are capped, and a turn cannot wait for its own session', async () => {
  const shop = await office({ config: { delegation: { depth: 1, fanOut: 2 } } });
  const deeper = shop.delegated('! vp task create mine Deeper');
  const own = `"$(vp session show --json | grep -m1 -oE '[0-9a-f]{12}')"`;
  const lines = [
    `vp task create mine ${deeper} --sync`,
    `vp task create --session-id ${own} Myself --sync`,
    'for n in 1 2 3; do vp task create mine Wide --no-callback; done; true',
  ];

  const { result } = await shop.finish(['mine', script(...lines)]);

  for (const refusal of ['delegation.depth', 'cannot answer before your turn ends', 'delegation.fanOut'])
    expect(result).toContain(refusal);
  expect(await shop.settled()).toHaveLength(4);
});

test('one request leads to 200 runs at most', async () => {
  const shop = await office();
  const gate = shop.gate();
  const twice = 'for n in 1 2; do vp task create mine More --no-callback; done';
  const { id } = await shop.create(['mine', script(gate.wait, twice)]);
  await gate.reached();
  const sql = `INSERT INTO runs (id, kind, title, status, rootRunId, finishedAt) VALUES (?, 'agent', 'mine', 'completed', ?, ?)`;
  shop.store.transaction(() => {
    for (let n = 0; n < 199; n++) shop.store.run(sql, `earlier-${n}`, id, new Date().toISOString());
  });
  gate.open();

  expect((await shop.ended(id)).result).toMatch(/is queued for mine.*One request has led to 200 runs/s);
});

test('cancelling a run cancels what it delegated, and nothing calls it back', async () => {
  const shop = await office();
  const gate = shop.gate();
  const { id } = await shop.create([
    'mine',
    script('vp task create mine Later', `vp task create mine ${shop.delegated(gate.wait)} --sync`),
  ]);
  await gate.reached();

  expect(await shop.cli(['task', 'cancel', id])).toContain('Cancelled 2 runs that it had delegated');

  expect((await shop.settled()).map(({ status }) => status)).toEqual(['cancelled', 'cancelled', 'cancelled']);
});

test('cancelling a card cancels the child that its agent was waiting for', async () => {
  const shop = await office();
  const gate = shop.gate();
  await shop.plan('Delegate', '--details', script(`vp task create mine ${shop.delegated(gate.wait)} --sync`));
  shop.startWork(['--once']);
  await gate.reached();

  await shop.cli(['board', 'cancel', 'VP-1']);

  expect((await shop.settled()).map(({ status }) => status)).toEqual(['cancelled', 'cancelled']);
});

test.for(ENGINES)('an agent in %s delegates and merges the result, and a session there is forked', async (kind) => {
  const shop = await office({ kind });
  const child = shop.delegated(commit('boxed'));

  const parent = await shop.finish(['mine', script(`vp task create mine ${child} --sync > /tmp/result`, MERGE)]);

  expect(parent).toMatchObject({ status: 'completed', sandbox: kind });
  expect(shop.g('show', `${parent.branch}:boxed`)).toBe('boxed');

  shop.configure({ agents: { stub: { image: shop.image } } });
  const fork = await shop.finish(['--fork-session', (await shop.finish(['stub', 'Start'])).sessionId, 'Again']);
  expect(await shop.cli(['task', 'logs', fork.id])).toContain('Turn 2 of session');
});

test("an agent can start a child from a branch or its commits, and not from the user's stash", async () => {
  const shop = await office();
  shop.write(join(shop.repo, 'README.md'), 'Kept back');
  shop.g('stash');
  shop.g('update-ref', 'refs/vp/rescued', 'stash');
  const hidden = ['stash', 'refs/stash', 'stash@{0}', 'refs/vp/rescued', shop.g('rev-parse', 'stash')];
  const bases = [...hidden, 'main', shop.g('rev-parse', 'main')];
  const child = shop.delegated('cat README.md');

  const { result } = await shop.finish([
    'mine',
    script(...bases.map((base) => `vp task create mine ${child} --base '${base}' --sync`)),
  ]);

  expect(result.match(/is not a branch, a tag, or a commit on one/g)).toHaveLength(hidden.length);
  expect((await shop.settled()).slice(1).map(({ detail }) => detail)).toEqual(['An app.', 'An app.']);
});

test('an agent sees only its project, and cannot get work done with less confinement than its own', async () => {
  const shop = await office();
  const other = shop.repository('other');
  shop.write(join(shop.configDir, 'allowed_dirs.json'), JSON.stringify([shop.repo, other]));
  const foreign = await shop.finish(['mine', 'A private matter'], { cwd: other });
  const free = await shop.finish(['mine', 'Unconfined', '--sandbox', 'none']);
  const trusted = await shop.finish(['mine', 'Trusted', '-e', 'DEPLOY_KEY=only-for-this-session']);
  const attempts = [
    [`task create --session-id ${trusted.sessionId} Hi`, 'has variables that you lack'],
    ...['status', 'logs', 'cancel'].map((verb) => [`task ${verb} ${foreign.id}`, 'There is no run']),
    ...['show', 'send-now', 'queue list', 'update --hidden'].map((verb) => [
      `session ${verb} ${foreign.sessionId}`,
      'There is no session',
    ]),
    [`task create --fork-session ${foreign.sessionId} Hi`, 'There is no session'],
    [`task create --session-id ${free.sessionId} Hi`, 'runs without a sandbox'],
    [`task create mine Hi --callback-session-id ${free.sessionId}`, 'runs without a sandbox'],
    [`task cancel ${free.id}`, 'You did not start'],
    ...['--sandbox none', '--branch main', '--workspace', '--ikwid', '--parallel', `--repo ${other}`].map((flag) => [
      `task create mine Hi ${flag}`,
      flag.split(' ')[0],
    ]),
    ['daemon stop', 'daemon'],
  ];
  const lines = attempts.map(([words], n) => `vp ${words} 2> "$SHARED/refusal-${n}" && exit 1`);

  const run = await shop.finish(['mine', script(...lines, 'vp task list; vp session list --all')]);

  expect(run).toMatchObject({ status: 'completed', result: expect.stringContaining('Unconfined') });
  expect(run.result).not.toContain('private');
  for (const [n, [words, refusal]] of attempts.entries()) expect(shop.read(`refusal-${n}`), words).toContain(refusal);
});
