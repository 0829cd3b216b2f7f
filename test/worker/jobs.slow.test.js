import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { nightShop } from '../support/night.js';
import { needPrograms } from '../support/sandboxes.js';

test('under --land, a slot that found nothing stays for the cards that the first one unlocks', async () => {
  const shop = await nightShop();
  const gate = shop.gate();
  shop.setScript(`test $VP_TASK_KEY = VP-1 || { test -e VP-1 && ${gate.wait}; } && echo x > $VP_TASK_KEY`);
  shop.g('branch', 'night');
  await shop.plan();
  for (const title of ['Left', 'Right']) await shop.plan(title, '--depends-on', 'VP-1');
  const worker = shop.startWork(['--jobs', '2', '--land', '--base', 'night', '--verify', 'true']);

  await Promise.all([gate.reached(), gate.reached()]);
  gate.open();
  gate.open();

  expect((await worker.done).code).toBe(0);
  expect(shop.g('ls-tree', '--name-only', 'night')).toContain('VP-1\nVP-2\nVP-3');
});

test('on a terminal each card has a live line, and those that do not fit are counted', async (context) => {
  needPrograms(context, 'script');
  const shop = await nightShop({ remote: true });
  shop.setScript(`echo "Reading the code ${'読'.repeat(40)}"; ${shop.gate().wait}`);
  shop.planMany(5);
  const keys = join(shop.root, 'keys');
  const onTerminal = shop.write(
    'on-terminal',
    `mkfifo ${keys}; exec script -qefc "stty cols 60 rows 5; $*" /dev/null <> ${keys}`,
  );

  const worker = shop.startWork(['--jobs', '5'], { through: ['sh', onTerminal], env: { TERM: 'xterm' } });
  await worker.until(/Reading the code.*\r\n.*Reading the code.*\r\n {2}and 3 more/);
  shop.board.call(
    'POST',
    `/api/workers/${shop.board.call('GET', '/api/workers?projectId=VP').items.find(({ name }) => name === 'night').id}/stop`,
  );

  expect(stripVTControlCharacters((await worker.done).stdout)).toMatch(/gave back 5\.\r\n$/);
});

test('--max counts the cards of all slots', async () => {
  const shop = await nightShop({ remote: true });
  shop.planMany(5);

  expect((await shop.work(['--jobs', '2', '--max', '3'])).stdout).toContain('Worked 3 tasks');

  expect(shop.starts().sort()).toEqual(['VP-1', 'VP-2', 'VP-3']);
});
