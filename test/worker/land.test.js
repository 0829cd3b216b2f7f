import { expect, test } from 'vitest';
import { eventsIn, morningShop, NOTED, OWN_FILE } from '../support/morning.js';

const LAND = ['--land', '--base', 'night', '--verify', NOTED];

test.for([undefined, true])('a chain of cards finishes in one run (remote: %s)', async (remote) => {
  const shop = await morningShop({ remote, script: `test $VP_TASK_KEY = VP-1 -o -e VP-1.txt || exit 1; ${OWN_FILE}` });
  shop.g('branch', 'night');
  await shop.plan('Second', '--depends-on', await shop.plan('First'));

  const result = await shop.work([...LAND, '--json']);

  expect(eventsIn(result, 'landed')).toMatchObject([
    { task: 'VP-1', base: 'night', how: 'verified' },
    { task: 'VP-2', commit: shop.at('night') },
  ]);
  expect(eventsIn(result, 'summary')).toMatchObject([{ handedOver: 2, landed: 2, gaveBack: 0 }]);
  expect([await shop.column('VP-2'), shop.branches(), shop.verified().length]).toEqual(['done', ['main', 'night'], 2]);
  expect([shop.filesOn('night'), shop.filesOn('main')]).toEqual([['README.md', 'VP-1.txt', 'VP-2.txt'], ['README.md']]);
});

test('a base that is checked out, or no verify command, is refused before any claim', async () => {
  const shop = await morningShop({ remote: true });
  shop.g('branch', 'night');
  await shop.plan();

  const results = await Promise.all([
    shop.work(['--land', '--verify', 'true']),
    shop.work(['--land', '--base', 'night']),
  ]);

  expect(results).toMatchObject([
    { code: 1, stderr: expect.stringMatching(/`git branch night` and pass --base night/) },
    { code: 1, stderr: expect.stringContaining('--verify') },
  ]);
  expect(shop.board.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
});
