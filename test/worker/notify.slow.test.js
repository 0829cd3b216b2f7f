import { expect, test } from 'vitest';
import { nightShop, ONE_CLAIM } from '../support/night.js';

test('a command that hangs is ended with its children, and the worker still leaves well', async () => {
  const shop = await nightShop();
  const line = shop.lifeline();
  shop.configure({ notify: { command: `SHARED=${shop.shared}; ${line.hold}; sleep 1000 & sleep 1000` } });
  await shop.plan();

  const { code, stdout } = await shop.work();

  await line.dead;
  expect([code, stdout]).toEqual([0, expect.stringContaining('notify.command failed: it took too long')]);
  expect(await shop.story()).toEqual(ONE_CLAIM);
});

test("a repository's config cannot set notify", async () => {
  const shop = await nightShop({ files: { '.vibepod/config.yaml': 'notify:\n  command: touch pwned\n' } });

  expect(await shop.vp(['config', 'show'], { cwd: shop.repo })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('cannot set notify.command'),
  });
});

test('a pause is told once, though later runs find it stored or meet it anew', async () => {
  const shop = await nightShop({ remote: true, script: `echo "You've hit your session limit · resets in 2h"` });
  shop.configure({ notify: { command: `echo $VP_EVENT >> ${shop.shared}/told` } });
  await shop.plan();

  await shop.work(['--once']);
  await shop.work(['--once']);
  await shop.cli(['board', 'resume']);
  await shop.work(['--once']);

  expect([shop.starts().length, shop.read('told')]).toEqual([2, 'paused\n']);
});
