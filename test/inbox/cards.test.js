import { expect, test } from 'vitest';
import { nightShop, ONE_CLAIM } from '../support/night.js';
import { ASKS, asked } from './rig.js';

test('an answer reaches the waiting agent, which finishes on the same claim', async () => {
  const shop = await nightShop({ script: ASKS });
  await shop.plan();
  const worker = shop.startWork();
  const id = await asked(worker);

  expect(await shop.cli(['inbox'])).toMatch(
    new RegExp(`^${id}  question, VP-1, .* ago, waits .* more\n  \\| Which colour\\?\n  \\| - Teal\n  \\| - Red\n`),
  );
  expect(await shop.cli(['inbox', 'answer', id.slice(0, 4), 'Teal'])).toBe('The agent of VP-1 has your answer.\n');

  expect((await worker.done).stdout).toContain('VP-1: Answered by user: Teal');
  expect(shop.g('show', 'vp-1:answer.txt')).toBe('Teal');
  expect(await shop.story()).toEqual({ ...ONE_CLAIM, history: ['claimed', 'answer', 'handed_over'] });
});

test('with nobody there the card is parked, uncounted, and a later answer carries its work on', async () => {
  const shop = await nightShop({ script: ASKS });
  await shop.plan();

  expect((await shop.work(['--answer-wait', '0'])).stdout).toContain('VP-1 has a question');
  const [request] = await shop.json(['inbox']);
  expect(request).toMatchObject({ status: 'parked', taskKey: 'VP-1', choices: ['Teal', 'Red'] });
  await shop.cli(['inbox', 'answer', request.id, 'Red']);
  await shop.work();

  expect(shop.g('show', 'vp-1:answer.txt')).toBe('Red');
  expect(await shop.story()).toMatchObject({ column: 'review', attempts: 0, reports: ['needs_input', 'done'] });
});
