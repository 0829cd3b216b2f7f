import { expect, test } from 'vitest';
import { nightShop } from '../support/night.js';
import { COMMIT } from '../support/workshop.js';

const LIMITED = `echo draft > draft.txt; echo "You've hit your session limit · resets in 2h"; exit 1`;
const authors = (shop, key) =>
  shop.board
    .runs(key)
    .map(({ agent, outcome }) => `${agent} ${outcome}`)
    .reverse();

test('the fallback carries the card on at once, serves later runs, and gives way when the limit is lifted', async () => {
  const shop = await nightShop({ remote: true, script: LIMITED });
  const command = ['sh', '-c', `test -z "$VP_MODEL" && ${COMMIT}`];
  shop.configure({ agents: { spare: { command } } });
  shop.planMany(3);
  const once = () => shop.work(['--fallback-agent', 'spare', '--model', 'large', '--once']);

  expect((await once()).stdout).toMatch(/spare takes over while mine is at its usage limit.*Worked one task/s);
  await once();
  shop.setScript(`test "$VP_MODEL" = large && ${COMMIT}`);
  await shop.cli(['board', 'resume']);
  await once();

  expect(['VP-1', 'VP-2', 'VP-3'].map((key) => authors(shop, key))).toEqual([
    ['mine usage_limit', 'spare done'],
    ['spare done'],
    ['mine done'],
  ]);
  expect(shop.g('show', 'vp-1:draft.txt')).toBe('draft');
});

test('with both agents at their limits, the worker waits for the one that is back first', async () => {
  const shop = await nightShop({
    remote: true,
    script: LIMITED,
    env: { VP_STUB_SCRIPT: 'usage-limit', VP_STUB_EXIT: '1' },
  });
  shop.planMany(2);

  const { code, stdout } = await shop.work(['--fallback-agent', 'stub']);

  expect([code, authors(shop, 'VP-1'), authors(shop, 'VP-2')]).toEqual([
    0,
    ['mine usage_limit', 'stub usage_limit'],
    [],
  ]);
  expect(stdout).toContain('Paused: stub has reached');
});

test.each([
  ['that is the first agent', 'mine', /Name another agent/],
  ['that is not installed', 'spare', /no-such-program/],
])('a fallback %s is refused before any claim', async (_, name, message) => {
  const shop = await nightShop({ remote: true, config: { agents: { spare: { command: ['no-such-program'] } } } });
  await shop.plan();

  const { code, stderr } = await shop.work(['--fallback-agent', name]);

  expect([code > 0, stderr, (await shop.story()).history]).toEqual([true, expect.stringMatching(message), []]);
});
