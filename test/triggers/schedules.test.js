import { expect, test } from 'vitest';
import { automated } from './rig.js';

test('a command runs at its tick in its directory, silently, and a failure streak leaves one notice', async () => {
  const shop = await automated();
  const script = 'pwd >> "$SHARED/ran"; [ ! -e "$SHARED/broken" ] || { echo "no disk"; exit 3; }';
  const added = await shop.attempt(['schedule', 'add', '--name', 'backup', '--cron', '0 * * * *', '--shell', script]);
  expect(added.stdout).toMatch(/^Added schedule \w+ \(backup\)\. It fires next at 2030-01-07 09:00:00\./);
  expect(added.stderr).toContain('vp service install');
  const { id } = await shop.view('schedule', 'backup');

  async function tick(number) {
    await shop.setClock(`2030-01-07T${String(8 + number).padStart(2, '0')}:00:00Z`);
    return (await shop.settled(id, number)).at(-1).status;
  }
  expect(await tick(1)).toBe('completed');
  expect([shop.lines('ran'), shop.notices()]).toEqual([[shop.repo], []]);

  shop.write('shared/broken', '');
  expect([await tick(2), await tick(3)]).toEqual(['failed', 'failed']);
  expect(shop.notices()).toEqual([expect.stringMatching(/backup.*pwd >>.*exit code 3\nno disk\n.*vp task logs/s)]);

  shop.run('rm', [`${shop.shared}/broken`]);
  expect(await tick(4)).toBe('completed');
  shop.write('shared/broken', '');
  await tick(5);
  expect(shop.notices()).toHaveLength(2);
});

test('after a sleep, missed ticks are recorded and a late one-off reaches its agent once', async () => {
  const shop = await automated();
  const hourly = await shop.add('schedule', '--cron', '0 * * * *', '--', 'true');
  const once = await shop.add('schedule', '--at', '2030-01-07T10:30', '--message', 'Look at the release');
  await shop.setClock('2030-01-07T13:40Z');

  expect(await shop.settled(hourly, 1)).toMatchObject([
    { status: 'missed', count: 5, dueAt: '2030-01-07T09:00:00.000Z' },
  ]);
  expect(shop.row(hourly).nextAt).toBe('2030-01-07T14:00:00.000Z');
  expect(await shop.settled(once, 1)).toMatchObject([{ status: 'completed' }]);
  expect(shop.read('prompts').match(/Look at the release/g)).toHaveLength(1);
  expect((await shop.attempt(['schedule', 'resume', once])).stderr).toContain('Give it a new time');
});
