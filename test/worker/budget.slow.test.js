import { expect, test } from 'vitest';
import { nightShop } from '../support/night.js';

test.each([
  ['claude', '10tokens', /of 10 tokens/],
  ['claude', '0.00001usd', /of \$0\.000010/],
  ['codex', '10tokens', /of 10 tokens/],
])('the real %s is stopped in mid-turn at a budget of %s, and its usage is reported', async (name, budget, figures) => {
  const shop = await nightShop();
  const { flags } = await shop.real(name, { command: 'echo draft > draft.txt' });
  await shop.plan();

  const { output } = await shop.work([...flags, '--budget', budget, '--verify', 'false']);

  const { card, reports } = await shop.show();
  expect(card, output).toMatchObject({ attempts: 0, blockedReason: expect.stringMatching(figures) });
  expect(reports).toMatchObject([{ summary: expect.stringMatching(/Used [1-9][\d,]* tokens in/) }]);
  expect(reports[0].verifyCommand).toBeUndefined();
});
