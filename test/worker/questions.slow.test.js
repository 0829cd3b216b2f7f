import { expect, test } from 'vitest';
import { SUMMARY } from '../support/mock-model.js';
import { nightShop } from '../support/night.js';

test('the real claude resumes its session after the answer to its question', async () => {
  const shop = await nightShop();
  const { flags, mock } = await shop.real('claude', { summary: 'I read the moss.\nNEEDS INPUT: Which colour?' });
  await shop.plan();
  await shop.work(flags);
  await shop.cli(['board', 'answer', 'VP-1', 'Teal']);
  mock.script.summary = SUMMARY;

  await shop.work(flags);

  expect(await shop.story()).toMatchObject({ column: 'review', reports: ['needs_input', 'done'] });
  expect(JSON.stringify(mock.requests.at(-1).body.messages)).toMatch(/I read the moss.*has its answer.*Teal/);
});
