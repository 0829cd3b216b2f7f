import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FOREVER, kill, midRun, nightShop, ONE_CLAIM } from '../support/night.js';
import { COMMIT } from '../support/workshop.js';

test.each([undefined, true])('an agent dies with its worker, and the next carries on (remote: %s)', async (remote) => {
  const { shop, line, worker } = await midRun({ remote });

  await kill(worker);
  await line.dead;
  const next = await shop.work();

  expect(next).toMatchObject({ code: 0, stdout: expect.stringContaining('Resumed VP-1') });
  expect(await shop.story()).toEqual(ONE_CLAIM);
  expect(shop.g('log', '--format=%s', 'vp-1')).toContain('Early');
  expect(shop.g('show', 'vp-1:draft.txt')).toBe('draft');
  expect(await shop.json(['task', 'list'])).toMatchObject([{ status: 'completed' }, { status: 'failed' }]);
});

test('a worktree that was half made when its worker died is made again', async () => {
  const shop = await nightShop({ remote: true });
  const checkout = shop.gateGit('*read-tree*');
  await shop.plan();
  const worker = shop.startWork();
  await checkout.reached();

  await kill(worker);
  checkout.open();
  await shop.work();

  expect(await shop.story()).toEqual(ONE_CLAIM);
  expect(shop.g('show', 'vp-1:README.md')).toBe('An app.');
  expect(shop.g('worktree', 'list').split('\n')).toHaveLength(1);
});

test('a folder and a lock ticket that a dead worker had only begun leave no trace', async () => {
  const shop = await nightShop({ remote: true });
  await shop.plan();
  mkdirSync(join(shop.worktrees, 'vp-1'), { recursive: true });
  const ticket = shop.write(join(shop.stateDir, 'locks/worktree-1.000000000-1.sock.new'), '');

  await shop.work();

  expect([await shop.story(), existsSync(shop.worktrees), existsSync(ticket)]).toEqual([ONE_CLAIM, false, false]);
});

test('a sandbox that was cut off as it started is ended by the next worker', async () => {
  const { shop, line, worker } = await midRun({ remote: true });
  await kill(worker);
  await line.dead;
  // Unable to report its child, bwrap dies at the same point as when its owner does.
  const strand = 'exec setsid -w bwrap --unshare-pid --json-status-fd 4 --ro-bind "$0" /x true 4>/dev/full';
  spawnSync('sh', ['-c', strand, join(shop.stateDir, 'fences')], { stdio: 'ignore' });
  await expect.poll(shop.processes, { timeout: 10_000 }).toEqual([expect.stringContaining('--ro-bind')]);

  await shop.work();

  expect([await shop.story(), shop.processes()]).toEqual([ONE_CLAIM, []]);
});

test.each(['kept', 'deleted by hand'])('after a death just past checkout, the folder may be %s', async (folder) => {
  const shop = await nightShop({ remote: true, script: 'exec sleep 600' });
  await shop.plan();
  const worker = shop.startWork();
  const [, path] = await worker.until(/Working on branch \S+ in (\S+)\n/);

  await kill(worker);
  if (folder !== 'kept') rmSync(path, { recursive: true });
  shop.setScript(COMMIT);
  await shop.work();

  expect(await shop.story()).toEqual(ONE_CLAIM);
  expect(shop.g('diff', '--name-only', 'main', 'vp-1')).toBe('work.txt');
  expect(existsSync(shop.worktrees)).toBe(false);
});

test("a dead agent's commits outlast the deletion of its folder", async () => {
  const { shop, line, worker } = await midRun({ remote: true });

  await kill(worker);
  await line.dead;
  rmSync(join(shop.worktrees, 'vp-1'), { recursive: true });
  await shop.work();

  expect(await shop.story()).toEqual(ONE_CLAIM);
  expect(shop.g('log', '--format=%s', 'vp-1')).toContain('Early');
});

test('an agent that had finished is not run again, though its work was not saved yet', async () => {
  const shop = await nightShop({ remote: true, script: `${COMMIT}; echo late > late.txt; echo All done` });
  const saving = shop.gateGit('*update-ref*save*');
  await shop.plan();
  const worker = shop.startWork();
  await saving.reached();

  await kill(worker);
  saving.open();
  await shop.work();

  expect([await shop.story(), shop.starts()]).toEqual([ONE_CLAIM, ['VP-1']]);
  expect(shop.g('show', 'vp-1:late.txt')).toBe('late');
  expect(shop.board.runs('VP-1')[0].summary).toContain('All done');
});

test.each([
  ['is still live', () => {}, ONE_CLAIM],
  [
    'has expired',
    (board) => board.expire('VP-1'),
    { ...ONE_CLAIM, history: ['claimed', 'expired', 'claimed', 'handed_over'], reports: ['cancelled', 'done'] },
  ],
])('after a death in verify only verify runs again, when the claim %s', async (_, meanwhile, story) => {
  const shop = await nightShop({ remote: true });
  const [gate, line] = [shop.gate(), shop.lifeline()];
  await shop.plan();
  const worker = shop.startWork(['--verify', `${line.hold}; echo half > README.md; ${gate.wait}`]);
  await gate.reached();

  await kill(worker);
  await line.dead;
  meanwhile(shop.board);
  await shop.work(['--verify', 'grep -q app README.md']);

  expect([await shop.story(), shop.starts()]).toEqual([story, ['VP-1']]);
  expect(shop.g('diff', '--name-only', 'main', 'vp-1')).toBe('work.txt');
});

test.each([
  ['claim', 'after', /board\/claim/],
  ['hand-over', 'before', /handover/],
  ['hand-over', 'after', /handover/],
  ['report', 'before', /POST .*runs/],
  ['report', 'after', /POST .*runs/],
])('a death in the %s, %s the board has applied it, repeats nothing', async (_, when, request) => {
  const shop = await nightShop({ remote: true });
  shop.board.fail(request, { hang: true, apply: when === 'after' });
  await shop.plan();
  const worker = shop.startWork();
  await shop.board.waitFor(request);

  await kill(worker);
  await shop.work();

  expect([await shop.story(), shop.starts()]).toEqual([ONE_CLAIM, ['VP-1']]);
  expect(existsSync(shop.worktrees)).toBe(false);
});

test('a claim that expired unswept gets its own report, and the new claim is not ended by it', async () => {
  const { shop, worker } = await midRun({ remote: { sweep: false } });

  await kill(worker);
  shop.board.expire('VP-1');
  await shop.work();

  expect(await shop.story()).toMatchObject({
    history: ['claimed', 'expired', 'claimed', 'handed_over'],
    reports: ['cancelled', 'done'],
  });
  expect(shop.g('show', 'vp-1:draft.txt')).toBe('draft');
});

test('a claim that was cancelled meanwhile is reported, with its work saved, and not taken again', async () => {
  const { shop, worker } = await midRun({ remote: true });

  await kill(worker);
  shop.board.call('POST', '/api/board/VP-1/cancel', {});
  await shop.work();

  expect(await shop.story()).toMatchObject({ history: ['claimed', 'cancelled'], reports: ['cancelled'] });
  expect([shop.g('show', 'vp-1:draft.txt'), shop.starts()]).toEqual(['draft', ['VP-1']]);
});

test("a dead worker's late report leaves alone the attempt of the worker that has the card now", async () => {
  const { shop, worker } = await midRun({ remote: true });
  await kill(worker);
  shop.board.call('POST', '/api/board/VP-1/cancel', {});
  const gate = shop.gate('verify');
  const other = shop.startWork(['--name', 'other', '--parallel', '--verify', gate.wait]);
  await gate.reached();

  await shop.work();
  await kill(other);
  await shop.work(['--name', 'other']);

  expect(await shop.story()).toMatchObject({ column: 'review', reports: ['cancelled', 'done'] });
  expect(shop.starts()).toHaveLength(2);
});

test('a result that cannot be delivered holds back every claim and the sign-off', async () => {
  const shop = await nightShop({ remote: true });
  shop.planMany(2);
  const mend = shop.board.fail(/handover/, { status: 503, headers: { 'retry-after': 3600 } }, FOREVER);

  const first = await shop.work();
  expect(first).toMatchObject({ code: 1, stderr: expect.stringContaining('1 result will be delivered by the next') });
  expect(shop.board.requests.filter(({ line }) => /claim|sign-off/.test(line))).toHaveLength(1);
  mend();
  await shop.work();

  expect([await shop.story('VP-1'), await shop.story('VP-2')]).toEqual([ONE_CLAIM, ONE_CLAIM]);
  expect(shop.starts()).toEqual(['VP-1', 'VP-2']);
});
