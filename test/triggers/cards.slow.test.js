import { expect, test } from 'vitest';
import { COMMIT } from '../support/workshop.js';
import { automated } from './rig.js';

const MONDAYS = [
  '--cron',
  '0 9 * * mon',
  '--card',
  'Update the dependencies',
  '--message',
  'Minor versions only',
  '-p',
  'VP',
];

test('a weekly card ends as a verified branch in Review, and is not planned again while it is open', async () => {
  const shop = await automated({ script: COMMIT });
  const id = await shop.add('schedule', ...MONDAYS, '--label', 'chore', '--accept', 'Tests pass');
  await shop.setClock('2030-01-07T09:00Z');
  expect(await shop.settled(id, 1)).toMatchObject([{ status: 'planned', card: 'VP-1' }]);

  expect((await shop.work(['--verify', 'test -s work.txt'])).code).toBe(0);
  const { card, task, reports } = await shop.show();
  expect(task).toMatchObject({
    labels: ['chore'],
    acceptanceCriteria: ['Tests pass'],
    details: expect.stringMatching(/^Minor/),
  });
  expect([card.column, reports[0].verifyExitCode]).toEqual(['review', 0]);
  expect(shop.g('show', `${card.branchName}:work.txt`)).toBe('VP-1');

  await shop.setClock('2030-01-14T09:00Z');
  expect((await shop.settled(id, 2))[1]).toMatchObject({ status: 'skipped', detail: 'VP-1 is still open.' });
  await shop.cli(['board', 'move', 'VP-1', 'done']);
  await shop.setClock('2030-01-21T09:00Z');
  expect((await shop.settled(id, 3))[2]).toMatchObject({ status: 'planned', card: 'VP-2' });
});

test("a watch's card holds the event, and the watch waits until it is Done", async () => {
  const shop = await automated();
  const id = await shop.add(
    'watch',
    '--forever',
    '--card',
    'Fix CI',
    '-p',
    'VP',
    '--shell',
    'echo "failure $VP_WATCH_LAST_DELIVERY"',
  );
  await shop.settled(id, 1);
  await shop.setClock(shop.now() + 3_600_000);
  expect(await shop.view('watch', id)).toMatchObject({ phase: 'card open', deliveries: 1 });
  expect((await shop.show('VP-1')).task.details).toMatch(/^failure 0\n/);
  await shop.cli(['board', 'move', 'VP-1', 'done']);
  await shop.settled(id, 2);
  expect((await shop.show('VP-2')).task.details).toMatch(/^failure 1\n/);
});

test('a watch is armed again once its card is closed on a remote board, and not while that is down', async () => {
  const shop = await automated({ remote: true });
  const id = await shop.add('watch', '--forever', '--card', 'Fix CI', '-p', 'VP', '--', 'true');
  await shop.settled(id, 1);
  // A daemon asks the board as it starts, and then only every 30 s.
  async function askAgain() {
    await shop.cli(['daemon', 'stop']);
    const before = shop.board.requests.length;
    await shop.cli(['daemon', 'start']);
    await shop.board.waitFor((request) => shop.board.requests.indexOf(request) >= before && /VP-1/.test(request.line));
    await shop.cli(['daemon', 'stop']);
  }
  await askAgain();
  expect(shop.row(id)).toMatchObject({ openCard: 'VP-1', nextAt: null });

  await shop.cli(['board', 'move', 'VP-1', 'done']);
  const mend = shop.board.fail(/VP-1/, { status: 503 }, Number.POSITIVE_INFINITY);
  await askAgain();
  expect(shop.row(id)).toMatchObject({ state: 'active', openCard: 'VP-1', nextAt: null });
  mend();
  await shop.cli(['daemon', 'start']);
  await shop.until(() => shop.row(id).nextAt);
  await shop.setClock(shop.now() + 5000);
  expect((await shop.settled(id, 2))[1]).toMatchObject({ status: 'planned', card: 'VP-2' });
});

test('--on-failure card plans one card for a command that keeps failing', async () => {
  const shop = await automated();
  const id = await shop.add(
    'schedule',
    '--cron',
    '@yearly',
    '--on-failure',
    'card',
    '--card',
    'Mend it',
    '-p',
    'VP',
    '--shell',
    'exit 4',
  );
  for (const count of [2, 4]) {
    await shop.cli(['schedule', 'run', id]);
    await shop.settled(id, count);
  }
  expect(shop.firings(id).map(({ status }) => status)).toEqual(['failed', 'planned', 'failed', 'skipped']);
  expect((await shop.show()).task.details).toContain('exit code 4');
});

test.for([
  ['an outage', /./, { status: 503 }],
  ['a lost reply to creating it', /POST \/api\/ideas$/, { drop: true }],
  ['a failure to mark it ready', /POST .*\/ready$/, { reset: true }],
  ['a lost reply to moving it', /PATCH \/api\/board/, { drop: true }],
])('a remote board gets one card in spite of %s', async ([, match, fault]) => {
  const shop = await automated({ remote: true });
  const id = await shop.add('schedule', ...MONDAYS);
  shop.board.fail(match, fault);
  await shop.cli(['schedule', 'run', id]);
  expect(await shop.settled(id, 1)).toMatchObject([{ status: 'planned', card: 'VP-1' }]);
  expect([shop.board.tasks().length, shop.board.card('VP-1').column]).toEqual([1, 'planned']);

  shop.board.remove('VP-1');
  await shop.cli(['schedule', 'run', id]);
  expect((await shop.settled(id, 2))[1].status).toBe('planned');
});

test('a daemon that is killed while the board takes a card does not plan it again', async () => {
  const shop = await automated({ remote: true });
  const id = await shop.add('schedule', ...MONDAYS);
  shop.board.fail(/POST \/api\/ideas$/, { hang: true, apply: true });
  await shop.cli(['schedule', 'run', id]);
  await shop.board.waitFor(({ line, reply }) => line === 'POST /api/ideas' && reply);
  await shop.killDaemon();
  await shop.cli(['daemon', 'start']);
  await shop.settled(id, 1);
  expect([shop.board.tasks().length, shop.board.card('VP-1').column]).toEqual([1, 'planned']);
});

test('a long outage leaves one notice, delays no other schedule, and loses no card', async () => {
  const shop = await automated({ remote: true });
  const id = await shop.add('schedule', ...MONDAYS);
  const other = await shop.add('schedule', '--cron', '0 9 * * *', '--', 'true');
  const mend = shop.board.fail(/./, { status: 503 }, Number.POSITIVE_INFINITY);
  await shop.setClock('2030-01-07T09:00Z');
  await shop.settled(other, 1);
  await shop.until(() => shop.notices().length > 0);
  await shop.cli(['daemon', 'stop']);
  mend();
  await shop.cli(['daemon', 'start']);
  expect(await shop.settled(id, 1)).toMatchObject([{ status: 'planned' }]);
  expect(shop.notices()).toEqual([expect.stringContaining('keeps trying')]);
});
