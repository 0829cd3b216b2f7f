import { expect, test } from 'vitest';
import { FOREVER, midRun, nightShop, ONE_CLAIM } from '../support/night.js';

test('in an outage past the lease, the first agent is dead before a second worker can claim the card', async () => {
  const { shop, line, worker } = await midRun({ remote: true, args: ['--lease', '30s', '--once', '--parallel'] });
  const { id } = shop.board.workers()[0];
  const isFirst = ({ path, body }) => path.includes(id) || [body?.assignee, body?.workerName].includes('night');
  const mend = shop.board.fail(isFirst, { reset: true }, FOREVER);
  const second = shop.startWork(['--name', 'second', '--poll', '1s', '--once', '--parallel']);

  await second.until(/Claimed VP-1/);
  const deadAtClaim = line.isDead;
  mend();
  await Promise.all([worker.done, second.done]);

  expect(deadAtClaim).toBe(true);
  const { history, reports } = await shop.story();
  expect([history, reports.sort()]).toEqual([
    ['claimed', 'expired', 'claimed', 'handed_over'],
    ['cancelled', 'done'],
  ]);
  expect(shop.g('show', 'vp-1:draft.txt')).toBe('draft');
});

test('replies that hang are given up and asked for again, and a hanging heartbeat holds up no other', async () => {
  const hangs = [/projects/, /board\/claim/, /handover/, /POST .*runs/].map(async (request) => {
    const shop = await nightShop({ remote: true });
    await shop.plan();
    for (const kind of [request, /heartbeat/]) shop.board.fail(kind, { hang: true, apply: true });

    expect((await shop.work(['--once', '--lease', '40s'])).code).toBe(0);

    expect([await shop.story(), shop.starts()]).toEqual([ONE_CLAIM, ['VP-1']]);
  });
  await Promise.all(hangs);
});

test('a checkout that takes 45 s, longer than the lease, succeeds with heartbeats throughout', async () => {
  const shop = await nightShop({ remote: true });
  const checkout = shop.gateGit('*read-tree*');
  await shop.plan();
  const worker = shop.startWork(['--lease', '30s']);
  await checkout.reached();

  // One at the start, and one every three seconds.
  await shop.board.waitFor(({ body }) => body?.step === 'preparing_workspace', 16);
  checkout.open();
  await worker.done;

  expect(await shop.story()).toEqual(ONE_CLAIM);
});
