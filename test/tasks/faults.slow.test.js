import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { office, script } from './office.js';

const HELD = "status = 'queued' AND waiting LIKE 'held by a fault%'";

/** Queues the prompts behind a turn that then ends, so that all of them wait when the first meets its fault. */
async function queueUp(shop, prompts, beforeTheyStart) {
  const gate = shop.gate();
  await shop.create(['mine', script(gate.wait)]);
  await gate.reached();
  const runs = [];
  for (const prompt of prompts) runs.push(await shop.create(['mine', prompt]));
  beforeTheyStart?.();
  gate.open();
  return runs;
}

test('an expired login holds the queue with the fix, tells a person once, and loses nothing', async () => {
  const shop = await office();
  const told = join(shop.shared, 'told');
  shop.configure({ notify: { command: `echo "$VP_EVENT: $VP_TEXT" >> ${told}` } });
  const expired = 'echo kept > half; echo "Not logged in · Please run /login"; exit 1';
  const prompt = script(`[ -f "$SHARED/mended" ] || { ${expired}; }`, 'ls half || true');
  const [first, second] = await queueUp(shop, [prompt, prompt]);

  expect(await shop.reaches(second.id, HELD)).toMatchObject({ waiting: expect.stringContaining('vp login mine') });
  expect(await shop.task(['mine', prompt, '--sync'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/could not authenticate.*It stays queued/s),
  });
  expect([shop.promptOf(second.id), shop.g('show', `${first.branch}:half`)]).toEqual([false, 'kept']);
  await shop.cli(['board', 'resume']);
  await shop.reaches(first.id, `repeats = 2 AND ${HELD}`);
  shop.write('shared/mended', '');
  await shop.cli(['board', 'resume']);

  expect((await shop.settled()).map(({ status }) => status)).toEqual(Array(4).fill('completed'));
  expect(await shop.json(['inbox', 'list'])).toMatchObject([
    { kind: 'notice', text: expect.stringContaining('vp login') },
  ]);
  expect(readFileSync(told, 'utf8')).toMatch(/^paused: [^\n]*vp login mine[^\n]*\n$/);
});

test('a failing setup holds the queue until the config changes', async () => {
  const shop = await office();
  const runs = await queueUp(shop, ['One', 'Two'], () => shop.configure({ setup: 'echo No registry; exit 4' }));

  expect(await shop.reaches(runs[1].id, HELD)).toMatchObject({ waiting: expect.stringContaining('No registry') });
  expect(await shop.json(['task', 'list', '--kind', 'setup'])).toHaveLength(1);
  shop.configure({});
  await shop.cli(['daemon', 'status']);

  expect((await shop.settled()).map(({ status }) => status)).toEqual(Array(3).fill('completed'));
});

test('the third task to fail in one way holds the rest, until other work gets through', async () => {
  const shop = await office();
  const prompt = script('[ -f "$SHARED/mended" ] || { echo Unheard-of trouble; exit 1; }');
  const runs = await queueUp(shop, Array(4).fill(prompt));

  expect(await shop.reaches(runs[3].id, HELD)).toMatchObject({ waiting: expect.stringContaining('Unheard-of') });
  shop.write('shared/mended', '');
  await shop.create(['mine', 'Does it work now?']);

  expect((await shop.settled()).map(({ status }) => status).join(' ')).toBe(
    'completed failed failed completed completed completed',
  );
});

test('a run that cannot start for a reason of its own fails alone', async () => {
  const shop = await office();
  const damage = ["repository = '/nowhere'", "launch = 'not JSON'", "base = 'gone'", "agent = 'gone'"];
  await queueUp(shop, [...damage, 'Intact'], () => {
    for (const change of damage) shop.store.run(`UPDATE sessions SET ${change} WHERE title = ?`, change);
  });

  expect((await shop.settled()).map(({ status }) => status)).toEqual([
    'completed',
    ...damage.map(() => 'failed'),
    'completed',
  ]);
});

test("a full log is moved aside, and the daemon's next lines start a new one", async () => {
  const shop = await office();
  const log = shop.write(join(shop.stateDir, 'daemon.log'), 'An old line\n'.repeat(450_000));

  const { id } = await shop.finish(['mine', 'Nothing']);
  await shop.settled();

  expect(readFileSync(log, 'utf8')).toMatch(new RegExp(`^[^\0]{0,500}Run ${id}: completed`));
  expect(existsSync(`${log}.1`) && readFileSync(`${log}.1`, 'utf8').slice(-200)).toMatch(/An old line\n.*is up/);
});
