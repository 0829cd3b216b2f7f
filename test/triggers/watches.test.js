import { expect, test } from 'vitest';
import { automated } from './rig.js';

test('a once watch retries until its event, keeps few runs, and sends its message with stdout', async () => {
  const shop = await automated();
  const waiter = `cat; echo x >> "$VP_WATCH_DIR/tries"; [ "$(wc -l < "$VP_WATCH_DIR/tries")" -ge 5 ] || exit 75
    echo noise >&2; echo "$VP_WATCH_ID $AVIBE_WATCH_ID $VP_WATCH_LAST_DELIVERY"`;
  const id = await shop.add('watch', '--retry-delay', '0', '--message', 'It came', '--shell', waiter);

  expect(await shop.settled(id, 1)).toMatchObject([{ cause: 'event', status: 'completed' }]);
  expect(shop.messages(id)).toEqual([`It came\n\n${id} ${id} 0`]);
  expect(shop.read('prompts')).toContain('It came');
  expect(shop.row(id)).toMatchObject({ state: 'finished', deliveries: 1 });
  expect(shop.store.all("SELECT exitCode FROM runs WHERE kind = 'waiter' ORDER BY rowid")).toEqual([
    { exitCode: 75 },
    { exitCode: 0 },
  ]);
  expect(shop.run('ls', [`${shop.stateDir}/logs`]).split('\n')).toHaveLength(3);
});
