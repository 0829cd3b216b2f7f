import { expect, test } from 'vitest';
import { kill, nightShop, ONE_CLAIM } from '../support/night.js';
import { COMMIT } from '../support/workshop.js';

/** A worker with this many cards, each of whose agents now waits at a gate of its own. */
async function busy(cards, args, options) {
  const shop = await nightShop(options);
  const gates = {};
  for (let card = 0; card < cards; card++) {
    const key = await shop.plan();
    gates[key] = shop.gate(key);
  }
  shop.setScript(`echo draft > draft.txt; ${gates['VP-1'].wait.replaceAll('VP-1', '$VP_TASK_KEY')}; ${COMMIT}`);
  const worker = shop.startWork(['--json', ...args]);
  await Promise.all(Object.values(gates).map(({ reached }) => reached()));
  const cardOf = async (name) =>
    worker
      .until(new RegExp(`"worker":"${name}"`))
      .then(() => events(worker.seen.stdout, 'claimed').find((event) => event.worker === name).task);
  return { shop, gates, worker, cardOf };
}

function events(output, type) {
  return output.split('\n').flatMap((line) => (line.includes(`"type":"${type}"`) ? JSON.parse(line) : []));
}

test('slots work at once under their own names, and a stop of one leaves the other at work', async () => {
  const { shop, gates, worker, cardOf } = await busy(2, ['--jobs', '2']);
  const [first, second] = [await cardOf('night'), await cardOf('night/2')];

  await shop.cli(['board', 'stop', 'night/2']);
  await worker.until(/night\/2 left/);
  gates[first].open();
  await gates[second].reached();
  gates[second].open();

  expect(await worker.done).toMatchObject({ code: 0, stderr: '' });
  expect(await shop.story(first)).toEqual(ONE_CLAIM);
  expect((await shop.show(second)).reports).toMatchObject([
    { outcome: 'done', workerName: 'night' },
    { outcome: 'cancelled', workerName: 'night/2' },
  ]);
});

test('stopping the only worker stops every slot, each giving its card back', async () => {
  const { shop, worker } = await busy(2, ['--jobs', '12']);

  await shop.cli(['board', 'stop']);

  const { code, stdout, stderr } = await worker.done;
  expect([code, stderr, events(stdout, 'signed-off').length]).toEqual([0, '', 1]);
  expect(events(stdout, 'ended')).toMatchObject(Array(2).fill({ outcome: 'stopped', disposition: 'given-back' }));
  expect(await shop.cli(['board', 'workers', '--json'])).not.toContain('night');
});

test('an idle slot stays for a card that comes later, but leaves a cancelled one alone', async () => {
  const { shop, gates, worker } = await busy(2, ['--jobs', '3']);
  const late = shop.gate('VP-3');

  await shop.cli(['board', 'cancel', 'VP-1']);
  await worker.until(/"outcome":"cancelled"/);
  await shop.plan();
  await late.reached();
  for (const gate of [gates['VP-2'], late]) gate.open();

  expect((await worker.done).code).toBe(0);
  expect(shop.starts().sort()).toEqual(['VP-1', 'VP-2', 'VP-3']);
});

test('one failure in three slots costs one attempt, and pauses them all', async () => {
  const shop = await nightShop({ remote: true, script: 'echo "The proxy is down"; exit 1' });
  const keys = shop.planMany(8);

  const { code, stdout } = await shop.work(['--jobs', '3', '--json']);

  expect([code, events(stdout, 'paused').length]).toEqual([1, 1]);
  expect(keys.reduce((sum, key) => sum + shop.board.card(key).attempts, 0)).toBe(1);
  expect(shop.starts().length).toBeLessThanOrEqual(5);
});

test('a restart with one job recovers the card of a dead second slot, with its work', async () => {
  const { shop, worker, cardOf } = await busy(2, ['--jobs', '2'], { remote: true });
  const orphan = await cardOf('night/2');
  await kill(worker);
  shop.setScript(`test -e draft.txt && ${COMMIT}`);

  expect((await shop.work()).stdout).toContain('Handed over 2');

  expect(await shop.story(orphan)).toMatchObject({ column: 'review', attempts: 0, reports: ['cancelled', 'done'] });
});
