import { expect, test } from 'vitest';
import { kill } from '../support/night.js';
import { handedOver, NEWER, says } from './reviews.js';

/** A reviewer whose agent waits at a gate the first time, and approves. */
async function midReview(remote) {
  const shop = await handedOver({ remote });
  const gate = shop.gate();
  shop.setScript(`if mkdir "$SHARED/first" 2>/dev/null; then ${gate.wait}; fi; ${says('Fine.', 'approve')}`);
  const worker = shop.startReview();
  await gate.reached();
  return { shop, gate, worker };
}

test.each([undefined, NEWER])('a killed reviewer resumes its review, with one report (board: %j)', async (remote) => {
  const { shop, worker } = await midReview(remote);
  await kill(worker);

  expect((await shop.review()).stdout).toContain('Resumed VP-1');

  expect([(await shop.show()).card.column, await shop.verdicts()]).toEqual(['pr_ready', ['approve']]);
});

test('a stopped review is released, and may be taken again', async () => {
  const { shop, worker } = await midReview();

  await shop.cli(['board', 'stop', 'critic']);
  await worker.done;
  await shop.review();

  expect(await shop.verdicts()).toEqual(['released', 'approve']);
});

test('a cancelled review gives no verdict, and is not taken again', async () => {
  const { shop, worker } = await midReview();

  await shop.cli(['board', 'cancel', 'VP-1']);

  expect((await worker.done).stdout).toContain('Ended the run of VP-1');
  expect([(await shop.show()).card.column, await shop.verdicts()]).toEqual(['review', [undefined]]);
});

test('lost replies to the claim, the verdict and the report repeat none of them', async () => {
  const shop = await handedOver({ remote: NEWER, script: says('Name it better.', 'rework') });
  for (const route of [/board\/claim/, /\/review$/, /POST .*\/runs/]) shop.board.fail(route, { drop: true });

  const { stdout } = await shop.review();

  expect([stdout.match(/answers again/g).length, stdout]).toEqual([3, expect.stringContaining('Sent VP-1 back')]);
  expect([shop.board.card('VP-1').reviewRounds, await shop.verdicts()]).toEqual([1, ['rework']]);
});

test("a reviewer's question blocks the card in Review, and the next review has the answer", async () => {
  const shop = await handedOver({ script: says('Is teal allowed?', 'question') });
  await shop.review();
  expect((await shop.show()).card).toMatchObject({ column: 'review', question: 'Is teal allowed?' });
  await shop.cli(['board', 'answer', 'VP-1', 'Only on Fridays']);
  shop.setScript(says('Fine.', 'approve'));

  await shop.review();

  expect([shop.read('prompt'), await shop.verdicts()]).toEqual([
    expect.stringContaining('Only on Fridays'),
    ['needs_input', 'approve'],
  ]);
});

test('a usage limit releases the review to the fallback agent', async () => {
  const shop = await handedOver({ script: `echo "You've hit your session limit · resets in 2h"` });

  await shop.review(['--fallback-agent', 'stub']);

  expect(await shop.verdicts()).toEqual(['released', 'approve']);
});

test('a machine on which the base is red too sends one card back, and then pauses', async () => {
  const shop = await handedOver({ remote: NEWER });
  const keys = ['VP-1', ...shop.planMany(3)];
  await shop.work(['--agent', 'stub']);

  const { code } = await shop.review(['--verify', 'echo "No database"; false']);

  expect([code, keys.map((key) => shop.board.card(key).column)]).toEqual([
    1,
    ['planned', 'review', 'review', 'review'],
  ]);
});

test('the real claude reads the diff and approves', async () => {
  const shop = await handedOver();
  const { flags, mock } = await shop.real('claude');
  mock.script.command = (history) => {
    mock.script.summary = `It adds the line.\n\n**${/VERDICT-\w+/.exec(history)[0]}: approve**`;
    return /git diff \w+ HEAD/.exec(history)[0];
  };

  const { output } = await shop.review(flags);

  expect([(await shop.show()).card.column, await shop.verdicts()], output).toEqual(['pr_ready', ['approve']]);
  expect(JSON.stringify(mock.requests.at(-1).body.messages)).toContain('+The stub worked on VP-1.');
});

test("a reviewer's slots give one approval between them, in one run or in several", async () => {
  const shop = await handedOver({ remote: NEWER, script: says('Fine.', 'approve') });
  shop.board.project.requiredApprovals = 2;

  await shop.review(['--jobs', '3']);
  await shop.review(['--jobs', '3']);
  await shop.review(['--task', 'VP-1']);
  expect([(await shop.show()).card.column, shop.starts()]).toEqual(['review', ['VP-1']]);

  await shop.work(['--mode', 'review', '--name', 'second']);
  expect((await shop.show()).card.column).toBe('pr_ready');
});
