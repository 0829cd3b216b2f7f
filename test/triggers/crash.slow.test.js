import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { copyTrigger } from './copy-trigger.js';
import { automated } from './rig.js';

const KILLS = Number(process.env.VP_TEST_KILLS ?? 20);
const START = Date.parse('2030-01-07T08:00Z');

test('after kill -9 at random points, no tick fires twice, and no event is lost or doubled', {
  timeout: 600_000,
}, async () => {
  const shop = await automated({ script: 'grep -o "event [0-9a-f]* [0-9]*" >> "$SHARED/heard"; true' });
  const hourly = (...flags) => shop.add('schedule', '--cron', '0 * * * *', ...flags);
  await hourly('--message', 'Tick');
  await hourly('--name', 'command', '--shell', 'echo "$VP_RUN_ID" >> "$SHARED/ran"');
  // Enough that firing them takes a while, and a kill can land inside it.
  copyTrigger(shop.store, 'command', 40);
  const schedules = shop.store.all('SELECT id FROM triggers').map(({ id }) => id);
  const cards = await hourly('--card', 'Hourly');
  const once = await shop.add(
    'schedule',
    '--at',
    new Date(START + (KILLS >> 1) * 3_600_000).toISOString(),
    '--',
    'true',
  );
  const watches = [];
  for (let count = 0; count < 2; count++)
    watches.push(await shop.add('watch', '--forever', '--shell', 'echo "event $VP_WATCH_ID $VP_WATCH_LAST_DELIVERY"'));

  const delays = fc.sample(fc.noBias(fc.nat(400)), KILLS);
  for (const [index, delay] of delays.entries()) {
    // So that each round has a new event for the kill to fall on.
    await shop.until(() => watches.every((id) => shop.row(id).deliveries > index && shop.row(id).nextAt));
    await shop.setClock(START + (index + 1) * 3_600_000);
    // Where the kill lands is the input here. Every other one is aimed at the moment of firing.
    await sleep(index % 2 ? delay : delay / 20);
    await shop.killDaemon();
    await shop.cli(['daemon', 'start']);
  }
  for (const id of watches) await shop.cli(['watch', 'pause', id]);
  for (const id of [...schedules, cards, once, ...watches]) await shop.settled(id, 1);
  await shop.until(() => !shop.store.get('SELECT 1 FROM runs WHERE finishedAt IS NULL'));

  const runsOf = (id) => shop.store.all('SELECT * FROM runs WHERE triggerId = ? ORDER BY rowid', id);
  for (const id of [...schedules, cards, once]) {
    const firings = shop.firings(id);
    expect(firings.reduce((ticks, { count }) => ticks + count, 0)).toBe(id === once ? 1 : KILLS);
    expect(new Set(firings.map(({ dueAt }) => dueAt)).size).toBe(firings.length);
    expect(runsOf(id).map((run) => run.id)).toEqual(firings.flatMap(({ runId }) => runId ?? []));
  }
  const ran = shop.lines('ran');
  expect(ran.length).toBeGreaterThan(0);
  expect([...new Set(ran)]).toEqual(ran);
  expect(await shop.json(['board', 'list', 'APP'])).toHaveLength(1);

  for (const id of watches) {
    const events = Array.from({ length: shop.row(id).deliveries }, (_, number) => `event ${id} ${number}`);
    expect(shop.messages(id)).toEqual(events);
    expect(events.length).toBeGreaterThanOrEqual(KILLS);
    for (const [number, run] of runsOf(id).entries()) {
      const heard = shop.lines('heard').filter((line) => line === events[number]).length;
      // The queue sends a message again, and says so, only when a crash left its arrival uncertain.
      expect(heard).toBeLessThanOrEqual(1 + run.repeats);
      if (run.status === 'completed') expect(heard).toBeGreaterThan(0);
      else expect(shop.notices().join()).toContain(id);
    }
  }
});
