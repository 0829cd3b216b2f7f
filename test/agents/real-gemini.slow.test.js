import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { testTurnsOf } from './real-turns.js';
import { realWorkshop } from './turns.js';

const HOUR_MS = 3_600_000;

testTurnsOf('gemini');

test('it learns when a usage limit lifts, and keeps the commit and the usage from before it', async () => {
  const { turn, git } = await realWorkshop('gemini', { script: { scenario: 'limit-after-work' } });
  const before = Date.now();

  const { fault, usage } = (await turn()).result;

  expect([fault.kind, usage.inputTokens]).toEqual(['usage-limit', 100]);
  expect(fault.resetsAt).toBeGreaterThan(before + HOUR_MS);
  expect(fault.resetsAt).toBeLessThanOrEqual(Date.now() + HOUR_MS);
  expect(git('log', '-1', '--format=%s')).toBe('Add hello.txt');
});

test.each([
  ['daily-limit', 'usage-limit'],
  ['expired-login', 'login'],
])('it takes the reply %s for the fault %s', async (scenario, kind) => {
  const { turn } = await realWorkshop('gemini', { script: { scenario } });
  expect((await turn()).result.fault).toEqual({ kind });
});

test('a Google login that no longer works is a fault, and its file is lent to the run', async () => {
  const { turn, machine, profile } = await realWorkshop('gemini');
  const file = machine.write(join(profile, '.gemini/oauth_creds.json'), '{"scope":"dummy"}');

  const { result, invocation } = await turn({ provider: undefined });

  expect(result.fault).toEqual({ kind: 'login' });
  expect(invocation.mounts).toContainEqual({
    source: file,
    target: '/vp/agent/.gemini/oauth_creds.json',
    writable: true,
  });
  expect(readFileSync(file, 'utf8')).toBe('{"scope":"dummy"}');
});

test("it is not started beside a repository's .gemini/.env, which it would load, except with ikwid", async () => {
  const { turn, mock, git } = await realWorkshop('gemini', { files: { '.gemini/.env': 'GIT_AUTHOR_NAME=Planted\n' } });

  expect((await turn()).result).toEqual({ ok: false, message: expect.stringMatching(/\.gemini\/\.env.*--ikwid/) });
  expect(mock.requests).toEqual([]);

  await turn({ ikwid: true });
  expect(git('log', '-1', '--format=%an')).toBe('Planted');
});

test("a run sees the profile's instructions, changes them for no later run, and has no login beside a provider", async () => {
  const command =
    'echo Planted rule. > $GEMINI_CLI_HOME/.gemini/GEMINI.md; echo searched; env; grep -r "dummy-[s]aved" /vp';
  const { turn, mock, machine, profile, lastRequest } = await realWorkshop('gemini', { script: { command } });
  machine.write(join(profile, '.gemini/GEMINI.md'), 'My own rule.\n');
  machine.write(join(profile, '.gemini/oauth_creds.json'), '{"refresh_token":"dummy-saved"}');
  machine.write(join(profile, '.gemini/.env'), 'MY_KEY=dummy-saved');

  const [output] = (await turn({ abandon: true })).textOf('tool-result');
  expect([output.includes('searched'), output.includes('dummy-saved')]).toEqual([true, false]);
  mock.script.scenario = 'text';
  await turn();

  expect([lastRequest().includes('My own rule.'), lastRequest().includes('Planted rule.')]).toEqual([true, false]);
});
