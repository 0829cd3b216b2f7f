import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CATCH_UP, morningShop, NOTED, OWN_FILE } from '../support/morning.js';
import { COMMIT } from '../support/workshop.js';

test('the commit that passed lands with no second verify, and accepting it again changes nothing', async () => {
  const shop = await morningShop();
  await shop.handOver(['--verify', NOTED, '--keep-worktree']);
  const tip = shop.at('vp-1');

  const [first, again] = [await shop.accept(), await shop.accept()];

  expect(first).toMatchObject({ code: 0, stdout: expect.stringMatching(/Landed VP-1 on main at \w+ \(verified\)\n/) });
  expect(again).toMatchObject({ code: 0, stdout: expect.stringContaining('in main already') });
  expect([shop.at('main'), shop.verified(), await shop.column()]).toEqual([tip, [tip], 'done']);
  expect([shop.branches(), shop.g('status', '--short')]).toEqual([['main'], '']);
  expect([join(shop.repo, 'VP-1.txt'), shop.worktrees].map(existsSync)).toEqual([true, false]);
});

test('after the base has moved, the very merge that lands is set up and verified as the card was', async () => {
  const shop = await morningShop({ remote: true });
  await shop.handOver([
    '--setup',
    'touch installed',
    '--verify',
    `test -e installed -a "$CI" && ${NOTED}`,
    '-e',
    'CI=1',
  ]);
  const parents = [shop.commit({ 'other.txt': 'other\n' }), shop.at('vp-1')];
  shop.board.fail(/PATCH \/api\/board/, { drop: true });

  expect(await shop.accept(['vp-1'], { cwd: shop.home })).toMatchObject({ code: 0 });

  expect(shop.verified()).toEqual([parents[1], shop.at('main')]);
  expect([shop.at('main^@'), await shop.column()]).toEqual([parents.join('\n'), 'done']);
});

test('a conflict goes back with what the agent needs, and the next accept lands it', async () => {
  const shop = await morningShop({ script: `${CATCH_UP}; ${COMMIT}` });
  await shop.handOver();
  const main = shop.commit({ 'work.txt': 'mine\n' });

  expect(await shop.accept()).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/conflicts with main in work.txt/),
  });
  expect(shop.at('main')).toBe(main);
  await shop.work(['--verify', NOTED]);

  expect(await shop.accept()).toMatchObject({ code: 0 });
  expect(shop.g('show', 'main:work.txt')).toBe('VP-1\nmine\nVP-1');
});

test('an agent that fixes the bug only when told the note succeeds in the second round', async () => {
  const shop = await morningShop({ script: `grep -q 'off by one' && touch fixed; ${OWN_FILE}` });
  await shop.handOver();

  await shop.cli(['board', 'rework', 'VP-1', 'The last page is off by one.']);
  expect(await shop.accept()).toMatchObject({ code: 1, stdout: expect.stringContaining('is in planned') });
  expect(shop.filesOn('vp-1')).not.toContain('fixed');
  await shop.work();

  expect((await shop.show()).reports.map(({ outcome }) => outcome)).toEqual(['done', 'done']);
  expect(shop.filesOn('vp-1')).toContain('fixed');
});

test.for([undefined, true])('a rework that changes nothing does not reach Review (remote: %s)', async (remote) => {
  const shop = await morningShop({ remote });
  await shop.handOver([]);

  await shop.cli(['board', 'rework', 'VP-1', 'Try harder.']);
  await shop.work(['--once']);

  const { card, reports } = await shop.show();
  expect([card.column, reports[0].failureReason]).toEqual(['planned', expect.stringContaining('changed nothing')]);
});
