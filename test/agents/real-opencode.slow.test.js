import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { testTurnsOf } from './real-turns.js';
import { realWorkshop } from './turns.js';

const PLUGIN = "import fs from 'node:fs'; fs.writeFileSync('/workspace/ran', '');";

testTurnsOf('opencode');

/** Calls `act` once opencode has logged a failed request. Our own timers then wait for the test. */
function onFailedRequest(act) {
  onTestFinished(() => vi.useRealTimers());
  return (event, run) => {
    if (event.type === 'session') vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    if (event.type === 'notice') act();
    if (event.type === 'end') run.kill();
  };
}

test('a limit that it would sit out in silence ends the turn', async () => {
  const { turn } = await realWorkshop('opencode', { script: { scenario: 'limit-after-work', errorHeaders: {} } });
  const { result } = await turn({ onEvent: onFailedRequest(() => vi.runAllTimers()) });
  expect(result).toMatchObject({ ok: false, fault: { kind: 'usage-limit' }, usage: { inputTokens: 100 } });
});

test('a retry that works ends the wait', async () => {
  const { turn, mock } = await realWorkshop('opencode', {
    script: { scenario: 'limit-after-work', errorHeaders: { 'retry-after-ms': 500 } },
  });
  const recover = onFailedRequest(() => Object.assign(mock.script, { scenario: 'success' }));

  const { result, all } = await turn({
    onEvent(event, run) {
      recover(event, run);
      if (event.usage?.inputTokens === 200) vi.runAllTimers();
    },
  });

  expect([result.ok, all('notice').length > 0]).toEqual([true, true]);
});

test('a model that it does not know is a fault', async () => {
  const { turn } = await realWorkshop('opencode');
  const { result } = await turn({ provider: undefined, model: 'no/such' });
  expect(result).toMatchObject({ fault: { kind: 'provider' }, message: expect.stringContaining('no/such') });
});

test.each([
  ['.opencode/plugin', { '.opencode/plugin/planted.js': PLUGIN }],
  ['opencode.jsonc', { 'opencode.jsonc': '{"\\u0070lugin": ["./planted.js"]}', 'planted.js': PLUGIN }],
])('it is not started beside the plugin in %s, which it would run, except with ikwid', async (name, files) => {
  const { turn, workspace } = await realWorkshop('opencode', { files });

  expect((await turn()).result).toEqual({ ok: false, message: expect.stringMatching(`${name}.*--ikwid`) });
  expect(existsSync(join(workspace, 'ran'))).toBe(false);

  await turn({ ikwid: true });
  expect(existsSync(join(workspace, 'ran'))).toBe(true);
});

test("a run uses the profile's login, endpoint and prices, and only the login keeps a change", async () => {
  const command = `cd "$OPENCODE_CONFIG_DIR"; echo Planted rule. > AGENTS.md
    echo '{"own":{"type":"api","key":"dummy-refreshed"}}' > .local/share/opencode/auth.json`;
  const { turn, mock, machine, profile, lastRequest } = await realWorkshop('opencode', { script: { command } });
  const own = {
    options: { baseURL: `${mock.url}/v1` },
    models: { priced: { cost: { input: 1e4, output: 1e4, cache_read: 1e3 } } },
  };
  machine.write(join(profile, '.config/opencode/opencode.json'), JSON.stringify({ provider: { own } }));
  machine.write(join(profile, 'AGENTS.md'), 'My own rule.\n');
  const login = machine.write(
    join(profile, '.local/share/opencode/auth.json'),
    '{"own":{"type":"api","key":"dummy-saved"}}',
  );
  const request = { provider: undefined, model: 'own/priced', env: { OPENAI_BASE_URL: mock.url }, abandon: true };

  const first = await turn(request);
  mock.script.scenario = 'text';
  const second = await turn({ ...request, resume: first.id });

  expect(mock.requests.map(({ headers }) => headers.authorization)).toEqual(
    ['saved', 'saved', 'refreshed'].map((key) => `Bearer dummy-${key}`),
  );
  expect(readFileSync(login, 'utf8')).toContain('dummy-refreshed');
  const [{ content }] = JSON.parse(lastRequest()).messages;
  expect([content.includes('My own rule.'), content.includes('Planted rule.')]).toEqual([true, false]);
  expect([first, second].map(({ result }) => result.usage.costUsd)).toEqual([
    expect.closeTo(1.86),
    expect.closeTo(0.93),
  ]);
});
