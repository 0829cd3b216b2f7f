import { expect, test } from 'vitest';
import { questionIn } from '../../src/worker/question.ts';
import { nightShop } from '../support/night.js';
import { COMMIT } from '../support/workshop.js';

const ASKS = `if grep -q Teal; then test -e draft.txt && ${COMMIT}; else echo draft > draft.txt; echo 'NEEDS INPUT: Which colour?'; fi`;

test.each([
  ['the embedded board', undefined],
  ['a board without questions', true],
])('on %s a question blocks the card uncounted, and the answer lets the kept work go on', async (_, remote) => {
  const shop = await nightShop({ remote, script: ASKS });
  await shop.plan();

  expect((await shop.work()).stdout).toContain('VP-1 has a question (vp board answer VP-1): Which colour?');
  expect((await shop.show()).card).toMatchObject({ attempts: 0, blockedReason: 'Needs input: Which colour?' });
  await shop.cli(['board', 'answer', 'VP-1', 'Teal']);

  expect((await shop.work()).stdout).toContain('Handed VP-1 over');
});

test.each([
  ['Stuck.\n**NEEDS INPUT:** Which one?\n- a\n- b', '', 'Which one?\n- a\n- b'],
  ['Done. I never had to write NEEDS INPUT: anything.', '', undefined],
  ['Done.\nNEEDS INPUT: none', '', undefined],
  ['I added the line\nNEEDS INPUT: Your name?', 'Print "NEEDS INPUT: Your name?"', undefined],
])('in %j, with the card %j, the question is %j', (message, card, question) => {
  expect(questionIn(message, card)).toBe(question);
});
