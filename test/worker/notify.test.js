import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { nightShop } from '../support/night.js';
import { COMMIT } from '../support/workshop.js';

test('a command hears of a hand-over, a question and a block as data, without the board token', async () => {
  const script = `case $VP_TASK_KEY in VP-1) ${COMMIT};; VP-2) echo 'NEEDS INPUT: $(touch pwned)?';; *) exit 1;; esac`;
  const shop = await nightShop({ remote: true, script });
  shop.configure({
    notify: { command: `cd ${shop.shared}; cat > $VP_EVENT; echo "$VP_TEXT" > $VP_TASK_KEY; env >> env` },
  });
  shop.planMany(3);

  await shop.work(['--on-fail', 'blocked'], { env: { VP_BOARD_TOKEN: shop.board.token } });

  expect(['handed-over', 'question', 'blocked'].map((event) => JSON.parse(shop.read(event)).task)).toEqual([
    'VP-1',
    'VP-2',
    'VP-3',
  ]);
  expect(shop.read('VP-2')).toContain('has a question: $(touch pwned)?');
  expect([existsSync(join(shop.shared, 'pwned')), shop.read('env').includes(shop.board.token)]).toEqual([false, false]);
});

test("a webhook's text pings nobody, its address is never shown, and its refusal costs the card nothing", async () => {
  const bodies = [];
  const server = createServer(async (request, response) => {
    bodies.push(await json(request));
    response.writeHead(500).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const webhook = `http://127.0.0.1:${server.address().port}/very-secret`;
  const shop = await nightShop({ remote: true, config: { notify: { webhook } } });
  await shop.plan('Tell <!channel> & @everyone');

  const [{ code, output }, shown] = await Promise.all([shop.work(), shop.cli(['config', 'show'])]);

  expect([code, output]).toEqual([0, expect.stringContaining('notify.webhook failed: it answered with status 500')]);
  expect(output + shown).not.toContain('very-secret');
  expect(bodies).toMatchObject([
    {
      text: expect.stringContaining('Tell &lt;!channel&gt; &amp; @\u200beveryone'),
      content: expect.stringContaining('is ready for review'),
      allowed_mentions: { parse: [] },
      vp: { event: 'handed-over', task: 'VP-1' },
    },
  ]);
});
