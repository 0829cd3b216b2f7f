import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { morningShop, OWN_FILE } from '../support/morning.js';
import { needPrograms } from '../support/sandboxes.js';
import { COMMIT } from '../support/workshop.js';

test('on a terminal, review accepts, pages, sends back, skips and quits', async (context) => {
  needPrograms(context, 'script');
  const shop = await morningShop({ script: COMMIT });
  for (const title of ['One', 'Two', 'Three']) await shop.plan(title);
  await shop.handOver();
  const keys = join(shop.root, 'keys');
  const onTerminal = shop.write(
    'on-terminal',
    `mkfifo ${keys}; exec script -qefc "stty cols 100 rows 40; $*" /dev/null <> ${keys}`,
  );
  const env = { TERM: 'xterm', PAGER: 'sed s/^/paged:/' };
  const review = shop.start(['board', 'review'], { cwd: shop.repo, through: ['sh', onTerminal], env });

  for (const [shown, typed] of [
    [/VP-1: \[a\]/, 'd\r'],
    [/paged:\S*\+VP-1.*VP-1: \[a\]/s, 'a\r'],
    [/conflicts in: work.txt.*VP-2: \[a\]/s, 'r\r'],
    [/ends your feedback.*> /s, 'First line\rSecond line\r\r'],
    [/VP-3: \[a\]/, 's\r'],
    [/VP-4: \[a\]/, 'q\r'],
  ]) {
    await review.until(shown);
    appendFileSync(keys, typed);
  }

  expect(await review.done).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Accepted 1, sent back 1, left 2.'),
  });
  expect(await Promise.all(['VP-1', 'VP-2', 'VP-3'].map(shop.column))).toEqual(['done', 'planned', 'review']);
  expect((await shop.show('VP-2')).history[0].message).toBe('First line\nSecond line');
});

test("diff leaves out what came from the base's remote, and still works once the card has landed", async () => {
  const shop = await morningShop();
  const { theirs } = shop.addRemote();
  shop.commit({ 'theirs.txt': 'theirs\n' }, theirs);
  shop.git(theirs, 'push', '-q');
  await shop.handOver();

  const before = await shop.cli(['board', 'diff', 'VP-1', '--stat']);
  await shop.cli(['board', 'accept', 'VP-1']);

  expect(before).toMatch(/^ VP-1.txt .*\n 1 file changed/);
  expect(await shop.cli(['board', 'diff', 'VP-1', '--stat'])).toBe(before);
});

test("a failed card's large diff arrives whole, and ends quietly when its reader leaves", async () => {
  const shop = await morningShop({ script: `seq 300000 > big.txt; ${OWN_FILE}; exit 1` });
  await shop.plan();
  expect(await shop.vp(['board', 'diff', 'VP-1'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no branch'),
  });
  await shop.work(['--once']);

  const cut = await shop.vp(['board', 'diff', 'VP-1'], {
    through: ['bash', '-c', 'set -o pipefail; "$@" | head -1', 'bash'],
  });

  expect(cut).toMatchObject({ code: 0, stderr: '', stdout: 'diff --git a/VP-1.txt b/VP-1.txt\n' });
  const added = (await shop.cli(['board', 'diff', 'VP-1'])).match(/(?<=^\+)\d+$/gm);
  expect([added.length, added.every((line, index) => Number(line) === index + 1)]).toEqual([300000, true]);
});
