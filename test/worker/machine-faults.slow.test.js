import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { nightShop } from '../support/night.js';
import { ENGINES } from '../support/sandboxes.js';

const IMAGE = 'localhost/vp-comes-and-goes';

test.each(ENGINES)('a worker waits for %s and then for its image, with one claim and no attempt', async (kind) => {
  const shop = await nightShop({ kind, remote: true });
  const tag = () => shop.client('tag', shop.image, IMAGE);
  const down = '[ -e "$SHARED/down" ] && { echo Cannot connect to the engine >&2; exit 1; }';
  shop.program(kind, `${down}\nPATH=\${PATH#*/programs:} exec ${kind} "$@"`);
  shop.configure({ agents: { mine: { image: IMAGE } } });
  await shop.plan();
  expect(await shop.work()).toMatchObject({ code: 1, stderr: expect.stringContaining(`has no image ${IMAGE}`) });
  tag();
  const worker = shop.startWork(['--poll', '1s']);
  await worker.until(/Handed VP-1 over.*waiting for one/s);

  shop.client('rmi', IMAGE);
  shop.write('shared/down', '');
  const keys = shop.planMany(2);
  await worker.until(/Paused: .*Cannot connect to the engine/);
  rmSync(join(shop.shared, 'down'));
  await worker.until(/Paused: .*has no image/);
  expect(keys.flatMap(shop.board.history).filter(({ kind }) => kind === 'claimed')).toHaveLength(1);
  expect(keys.map((key) => shop.board.card(key).attempts)).toEqual([0, 0]);

  tag();
  await worker.until(/(Handed VP-\d over.*){3}/s);
  shop.client('rmi', IMAGE);
});
