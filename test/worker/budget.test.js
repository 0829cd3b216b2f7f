import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseBudget } from '../../src/worker/budget.ts';
import { nightShop } from '../support/night.js';

const STUB = ['--agent', 'stub'];
const lastEvent = (output, type) =>
  JSON.parse(output.split('\n').findLast((line) => line.includes(`"type":"${type}"`)));

test('tokens and cost are summed over repair rounds, in the report, the event and the summary', async () => {
  const shop = await nightShop({ remote: true });
  await shop.plan();

  const { stdout } = await shop.work([...STUB, '--json', '--verify', 'test $(wc -l < stub-VP-1.txt) = 2']);

  const usage = { inputTokens: 2000, outputTokens: 400, costUsd: 0.02 };
  expect([lastEvent(stdout, 'ended'), lastEvent(stdout, 'summary')]).toMatchObject([{ usage }, { usage }]);
  expect(shop.board.runs('VP-1')[0].summary).toContain('Used 2,000 tokens in and 400 out, about $0.02.');
});

test("a card's budget spans its attempts, and blocks it with the figures and its work", async () => {
  const shop = await nightShop({ remote: true });
  await shop.plan();

  await shop.work([...STUB, '--budget', '2k', '--verify', 'false', '--repair', '0']);

  expect(shop.board.card('VP-1')).toMatchObject({
    attempts: 2,
    blockedReason: expect.stringContaining('2,400 of 2,000 tokens'),
  });
  expect(shop.g('rev-list', '--count', 'HEAD..vp-1')).toBe('2');
});

test("the worker's budget lets finished work through, gives the rest back uncounted, and ends a polling worker", async () => {
  const shop = await nightShop({ remote: true });
  shop.planMany(3);

  const flags = ['--worker-budget', '$0.02', '--poll', '1h', '--verify', 'test $VP_TASK_KEY = VP-1'];
  const { code, stdout } = await shop.work([...STUB, ...flags]);

  expect([code, stdout]).toEqual([
    0,
    expect.stringContaining('Signed off: The worker has used its budget: $0.02 of $0.02'),
  ]);
  expect(await Promise.all(['VP-1', 'VP-2', 'VP-3'].map(shop.story))).toMatchObject([
    { column: 'review' },
    { column: 'planned', attempts: 0, reports: ['cancelled'] },
    { history: [] },
  ]);
});

test.each([
  [['--agent', 'codex', '--budget', '5usd'], 'codex reports no cost'],
  [[...STUB, '--fallback-agent', 'mine', '--worker-budget', '2m'], 'mine reports neither tokens nor cost'],
  [[...STUB, '--budget', '5'], 'Use dollars, as in'],
])('%j is refused', async (flags, message) => {
  const shop = await nightShop();

  expect(await shop.work(flags)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test('a budget is read in the one unit that it names, and never guessed', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 99_999 }), (n) => {
      const dollars = { unit: 'dollars', amount: n / 100 };
      const tokens = { unit: 'tokens', amount: n * 1000 };
      expect([`$${n / 100}`, `${n / 100} USD`].map(parseBudget)).toEqual([dollars, dollars]);
      expect([`${n}k`, `${n / 1000}M tokens`, `${n}000tokens`].map(parseBudget)).toEqual([tokens, tokens, tokens]);
      expect([`${n}`, `$${n}k`, `$${n} tokens`, `-${n}k`, `${n},50usd`, '0usd'].filter(parseBudget)).toEqual([]);
    }),
  );
});
