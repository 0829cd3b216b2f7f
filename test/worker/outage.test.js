import { expect, test } from 'vitest';
import { FOREVER, midRun, nightShop, ONE_CLAIM } from '../support/night.js';

const CLAIM = /board\/claim/;
const REPORT = /POST .*runs/;
const sent = (board, pattern) => board.requests.filter(({ line }) => pattern.test(line));

test.each([
  ['lost', 'core', { drop: true }],
  ['lost', 'newer', { drop: true }],
  ['cut short', 'core', { cut: true }],
  ['a 504 for a write that worked', 'core', { status: 504, apply: true }],
  ['a 408', 'core', { status: 408 }],
])('when the first reply of every kind is %s on a %s board, all happens once', async (_, revision, fault) => {
  const shop = await nightShop({ remote: { revision } });
  shop.planMany(2);
  const kinds = [/projects/, /POST \/api\/workers$/, /heartbeat/, CLAIM, /handover/, /history/, REPORT, /sign-off/];
  for (const kind of kinds) shop.board.fail(kind, fault);

  const { code, stdout } = await shop.work(['--once']);

  expect([code, await shop.story(), shop.starts()]).toEqual([0, ONE_CLAIM, ['VP-1']]);
  expect((await shop.story('VP-2')).history).toEqual([]);
  expect(stdout).toContain('Signed off');
});

test('a lost reply to a claim by key or to a release counts one attempt', async () => {
  const shop = await nightShop({ remote: true, script: 'exit 1' });
  await shop.plan();
  for (const kind of [CLAIM, /release/]) shop.board.fail(kind, { drop: true });

  const { stdout } = await shop.work(['--task', 'VP-1']);

  expect(await shop.story()).toMatchObject({ attempts: 1, history: ['claimed', 'failed'], reports: ['failed'] });
  expect(stdout).toContain('Gave VP-1 back to Planned:');
});

test('a claim that reaches the board twice strands no card', async () => {
  const shop = await nightShop({ remote: true });
  shop.planMany(2);
  shop.board.fail(CLAIM, { repeat: true });

  await shop.work(['--poll', '1s', '--max', '2']);

  expect([await shop.story('VP-1'), await shop.story('VP-2')]).toEqual([ONE_CLAIM, ONE_CLAIM]);
});

test('a 429 is not tried again before its Retry-After', async () => {
  const shop = await nightShop({ remote: true });
  await shop.plan();
  let opensAt;
  shop.board.intercept(({ line }) => {
    if (!CLAIM.test(line)) return undefined;
    opensAt ??= Date.now() + 990;
    return Date.now() < opensAt ? { status: 429, headers: { 'retry-after': 1 } } : undefined;
  });

  await shop.work(['--once']);

  expect(await shop.story()).toEqual(ONE_CLAIM);
  expect(sent(shop.board, CLAIM)).toHaveLength(2);
});

test('503 for a while and then a dropped reply give one agent run, one hand-over and one report', async () => {
  const { shop, gate, worker } = await midRun({ remote: true });
  const mend = shop.board.fail(/./, { status: 503 }, FOREVER);

  gate.open();
  await shop.board.waitFor(/handover/, 2);
  mend();
  shop.board.fail(/handover/, { drop: true });

  expect((await worker.done).stdout).toMatch(/503.*Trying again.*answers again.*Handed VP-1 over/s);
  expect([await shop.story(), shop.starts()]).toEqual([ONE_CLAIM, ['VP-1']]);
});

const claimAs = (board, assignee) => board.call('POST', '/api/board/claim', { projectId: 'VP', assignee });

test.each([
  ['expired', (board) => board.expire('VP-1'), ['expired', 'claimed', 'handed_over'], 'done'],
  ['was cancelled', (board) => board.call('POST', '/api/board/VP-1/cancel', {}), ['cancelled'], 'cancelled'],
  ['passed to another', (board) => [board.expire('VP-1'), claimAs(board, 'day')], ['expired', 'claimed'], 'cancelled'],
])('a result that waited for the board, while its claim %s, ends as it should', async (_, meanwhile, then, report) => {
  const shop = await nightShop({ remote: true });
  await shop.plan();
  const mend = shop.board.fail(/handover/, { reset: true }, FOREVER);
  const worker = shop.startWork(['--once']);
  await shop.board.waitFor(/handover/);

  meanwhile(shop.board);
  mend();
  await worker.done;

  expect(await shop.story()).toMatchObject({ history: ['claimed', ...then], reports: [report] });
  expect([shop.starts(), shop.g('show', 'vp-1:work.txt')]).toEqual([['VP-1'], 'VP-1']);
});

test('the next worker delivers a finished result whose claim has expired since', async () => {
  const shop = await nightShop({ remote: true });
  await shop.plan();
  shop.board.fail(/handover/, { status: 503, headers: { 'retry-after': 3600 } });
  await shop.work();

  shop.board.expire('VP-1');
  await shop.work();

  expect(await shop.story()).toEqual({ ...ONE_CLAIM, history: ['claimed', 'expired', 'claimed', 'handed_over'] });
  expect(shop.starts()).toEqual(['VP-1']);
});

test('a hand-over goes by the key alone, and by the id once the project has been renamed', async () => {
  const { shop, gate, worker } = await midRun({ remote: true });

  shop.board.project.key = 'NEW';
  gate.open();
  await worker.done;

  expect(await shop.story('NEW-1')).toEqual(ONE_CLAIM);
  expect(sent(shop.board, /handover/)[0].path).toBe('/api/board/VP-1/handover');
});

test('a task that is deleted mid-run keeps its work, and the worker goes on', async () => {
  const { shop, line, worker } = await midRun({ remote: { heartbeatSeconds: 0.2 } });
  await shop.plan();

  shop.board.remove('VP-1');
  await line.dead;

  expect(await worker.done).toMatchObject({ code: 0, stdout: expect.stringContaining('was deleted') });
  expect([shop.g('show', 'vp-1:draft.txt'), await shop.story('VP-2')]).toEqual(['draft', ONE_CLAIM]);
});

test('a task that is deleted just after its claim does not pause the worker', async () => {
  const shop = await nightShop({ remote: true });
  shop.planMany(2);
  shop.board.fail(/heartbeat/, { reset: true }, FOREVER);
  const once = shop.board.intercept(({ line }) => {
    if (!/history/.test(line)) return;
    once();
    shop.board.remove('VP-1');
  });

  expect((await shop.work()).code).toBe(0);

  expect(await shop.story('VP-2')).toEqual(ONE_CLAIM);
});

test('a revoked token stops the agent, and with a new one the claim is ended and the work goes on', async () => {
  const { shop, line, worker } = await midRun({ remote: { heartbeatSeconds: 0.2 }, args: ['--poll', '1h'] });

  const restore = shop.board.fail(/./, { status: 401 }, FOREVER);
  await line.dead;
  expect(await worker.done).toMatchObject({ code: 1, stderr: expect.stringContaining('does not accept the token') });
  restore();
  await shop.work();

  expect(await shop.story()).toMatchObject({
    history: ['claimed', 'released', 'claimed', 'handed_over'],
    reports: ['cancelled', 'done'],
  });
  expect(shop.g('show', 'vp-1:draft.txt')).toBe('draft');
});

test('a worker whose name another has taken over stops its agent, and leaves the claim to that one', async () => {
  const { shop, worker } = await midRun({ remote: { heartbeatSeconds: 0.2 } });

  shop.board.call('POST', '/api/workers', { projectId: 'VP', name: 'night', machine: 'elsewhere' });

  expect(await worker.done).toMatchObject({ code: 1, stderr: expect.stringContaining('no longer accepts') });
  expect(await shop.story()).toMatchObject({ column: 'in_progress', history: ['claimed'] });
});

test('time asleep counts against the lease', async () => {
  // To a process, a sleep is a wall clock that jumps while its timers stand still.
  const sleeper = `process.on('SIGUSR2', () => { const { now } = Date; Date.now = () => now() + 600_000; });`;
  const launch = (shop) => ({ env: { NODE_OPTIONS: `--require ${shop.write('sleeper.cjs', sleeper)}` } });
  const { shop, line, worker } = await midRun({ remote: true, args: ['--once'], launch });
  shop.board.fail(/heartbeat/, { reset: true }, FOREVER);

  worker.child.kill('SIGUSR2');
  await line.dead;

  expect((await worker.done).stdout).toContain('this machine slept');
  expect(await shop.story()).toMatchObject({ column: 'planned', attempts: 0, reports: ['cancelled'] });
  expect(shop.g('show', 'vp-1:draft.txt')).toBe('draft');
});

test('the machine is kept awake while a card is worked, and not while the worker is idle', async () => {
  const shop = await nightShop({ remote: true });
  const [awake, gate] = [shop.lifeline(), shop.gate()];
  shop.program('systemd-inhibit', `echo "$*" >> "$SHARED/inhibits"; ${awake.hold}; shift 3; exec "$@"`);
  shop.write('shared/inhibits', '');
  const worker = shop.startWork(['--poll', '1s', '--verify', gate.wait]);
  await worker.until(/waiting for one/);
  expect(shop.read('inhibits')).toBe('');

  await shop.plan();
  await gate.reached();
  expect([shop.read('inhibits'), awake.isDead]).toEqual([expect.stringContaining('--what=idle:sleep'), false]);
  gate.open();
  await awake.dead;

  expect([worker.child.exitCode, await shop.story()]).toEqual([null, ONE_CLAIM]);
});
