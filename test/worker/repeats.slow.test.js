import { expect, test } from 'vitest';
import { nightShop } from '../support/night.js';

const attemptsOf = (shop) => shop.board.cards().map(({ attempts }) => attempts);
const DATABASE_DOWN = 'echo "$VP_TASK_KEY: connection refused after $$ ms"; test -e "$SHARED/database"';
const OWN_REASON = 'echo "Cannot do $(echo $VP_TASK_KEY | tr 1-9 r-z)"; exit 1';

test('a failure that repeats on other cards is counted once, and the third pauses the worker', async () => {
  const shop = await nightShop({ remote: true });
  shop.planMany(4);
  const work = () => shop.work(['--verify', DATABASE_DOWN]);

  expect(await work()).toMatchObject({ code: 1, stdout: expect.stringMatching(/Paused: .*connection refused/) });
  expect(attemptsOf(shop)).toEqual([1, 0, 0, 0]);
  expect([...new Set(shop.starts())]).toEqual(['VP-1', 'VP-2', 'VP-3']);

  shop.write('shared/database', '');
  await shop.cli(['board', 'resume']);
  expect((await work()).stdout).toMatch(/Claimed VP-4.*Claimed VP-1.*Handed over 4/s);
});

test('cards that fail for their own reasons are each counted, and take turns across cron runs', async () => {
  const shop = await nightShop({ remote: true, script: OWN_REASON });
  shop.planMany(3);

  for (let run = 0; run < 4; run++) expect((await shop.work(['--once'])).code).toBe(0);

  expect(shop.starts()).toEqual(['VP-1', 'VP-2', 'VP-3', 'VP-1']);
  expect(attemptsOf(shop)).toEqual([2, 1, 1]);
});

test('one card that keeps failing the same way is blocked, and pauses nothing', async () => {
  const shop = await nightShop({ remote: true, script: 'exit 1' });
  await shop.plan();

  expect(await shop.work()).toMatchObject({ code: 0, stdout: expect.stringContaining('Blocked VP-1') });

  expect(attemptsOf(shop)).toEqual([3]);
});

test('an idle worker with another label does not bring a failed card forward', async () => {
  const shop = await nightShop({ remote: true, script: OWN_REASON });
  shop.planMany(2);

  await shop.work(['--once']);
  await shop.work(['--once', '--name', 'docs', '--label', 'docs']);
  await shop.work(['--once']);

  expect(shop.starts()).toEqual(['VP-1', 'VP-2']);
});

test('two hopeless cards that fail alike are both blocked in the end, and pause nothing', async () => {
  const shop = await nightShop({ remote: true });
  shop.planMany(2);

  expect((await shop.work(['--verify', 'false', '--repair', '0'])).code).toBe(0);

  expect(attemptsOf(shop)).toEqual([3, 3]);
});

test('when probes keep failing verify, the agent gets another turn', async () => {
  const shop = await nightShop({ remote: true });
  shop.planMany(3);
  const work = () => shop.work(['--task', 'VP-3', '--verify', 'test -e fixed', '--repair', '0']);
  await shop.work(['--verify', 'test -e fixed', '--repair', '0']);
  shop.setScript('touch fixed');

  for (const _ of [1, 2]) await shop.cli(['board', 'resume']).then(work);

  expect([shop.starts(), shop.board.card('VP-3').column]).toEqual([['VP-1', 'VP-2', 'VP-3', 'VP-3'], 'review']);
});
