import { expect, test } from 'vitest';
import { nightShop } from '../support/night.js';
import { COMMIT } from '../support/workshop.js';

const HOUR_MS = 3_600_000;
const UNCOUNTED = { column: 'planned', attempts: 0, history: ['claimed', 'released'], reports: ['usage_limit'] };
const NOTICE = "You've hit your session limit · resets in 2h";

const pauseIn = (output) => JSON.parse(output.split('\n').find((line) => line.includes('"type":"paused"')));

test("the stub's limit frees its slot though the stub lingers, and holds until the time in its event", async () => {
  const shop = await nightShop({ remote: true, env: { VP_STUB_SCRIPT: 'usage-limit' } });
  shop.configure({ sessionExitSeconds: 1 });
  shop.planMany(2);

  const { code, stdout } = await shop.work(['--agent', 'stub', '--json']);

  expect([code, await shop.story(), (await shop.story('VP-2')).history]).toEqual([0, UNCOUNTED, []]);
  expect((Date.parse(pauseIn(stdout).until) - Date.now()) / HOUR_MS).toBeCloseTo(1, 1);
});

test.each([
  ["in a failed program's output", `echo Working; echo "ERROR: ${NOTICE}" >&2; exit 1`],
  ['that is all that an idle turn says', `echo "${NOTICE}"`],
])('a notice %s pauses later cron runs too, in silence and with no start', async (_, script) => {
  const shop = await nightShop({ remote: true, script });
  shop.planMany(2);

  expect((await shop.work(['--once', '--quiet'])).stdout).toMatch(/usage limit.*No claims until/s);
  const later = await shop.work(['--once', '--quiet', '--name', 'cron']);

  expect(later).toMatchObject({ code: 0, output: '' });
  expect([await shop.story(), shop.starts()]).toEqual([UNCOUNTED, ['VP-1']]);
});

test('a run that does its work is handed over, whatever it says of limits', async () => {
  const shop = await nightShop({ remote: true, script: `${COMMIT}; echo "${NOTICE}"` });
  shop.planMany(2);

  expect((await shop.work()).stdout).toContain('Handed over 2');
});

test('two workers on a profile both wait for a reset after midnight in another zone', async () => {
  const shop = await nightShop({ remote: true, env: { TZ: 'America/Los_Angeles' } });
  const gate = shop.gate();
  shop.setScript(`${gate.wait}; echo "You've hit your limit · resets 12:30am (Asia/Tokyo)"; exit 1`);
  shop.planMany(2);
  const first = shop.startWork(['--poll', '1s', '--json']);
  await gate.reached();
  const second = shop.startWork(['--poll', '1s', '--json', '--name', 'second']);
  await second.until(/"waiting"/);

  gate.open();
  await Promise.all([first, second].map(({ until }) => until(/"type":"paused".*\n/)));

  for (const { until } of [first, second].map(({ seen }) => pauseIn(seen.stdout))) {
    expect(until).toMatch(/T15:30:00/);
    expect(Date.parse(until) - Date.now()).toBeLessThan(24 * HOUR_MS);
  }
  expect([await shop.story(), shop.starts()]).toEqual([UNCOUNTED, ['VP-1']]);
});

test('a polling worker goes on with the kept work once --usage-limit-wait is over', async () => {
  const limited = 'echo draft > draft.txt; echo "Claude usage limit reached."; exit 1';
  const shop = await nightShop({ remote: true, script: `if [ ! -e draft.txt ]; then ${limited}; fi; ${COMMIT}` });
  await shop.plan();

  await shop.work(['--poll', '1h', '--max', '2', '--usage-limit-wait', '1s']);

  expect(await shop.story()).toMatchObject({ column: 'review', reports: ['usage_limit', 'done'] });
});

test('vp board resume wakes a paused worker, even with a token that may not resume the project', async () => {
  const shop = await nightShop({ remote: true, script: `echo "${NOTICE}"` });
  shop.board.fail(/automation\/resume/, { status: 403 }, 2);
  await shop.plan();
  const worker = shop.startWork(['--poll', '1h', '--max', '2']);
  await worker.until(/vp board resume/);

  shop.setScript(COMMIT);
  await shop.cli(['board', 'resume']);

  expect((await worker.done).stdout).toContain('Handed VP-1 over');
  shop.board.call('POST', '/api/projects/VP/automation/pause');
  expect((await shop.vp(['board', 'resume'])).code).toBe(1);
});
