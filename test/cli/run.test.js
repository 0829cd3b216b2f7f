import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { SUMMARY } from '../support/mock-model.js';
import { realAgent } from '../support/real-agents.js';
import { scratch } from '../support/scratch.js';

function withShell(settings) {
  const machine = scratch();
  const cwd = machine.repository();
  const allow = (...directories) =>
    machine.write(join(machine.configDir, 'allowed_dirs.json'), JSON.stringify(directories));
  allow(cwd);
  machine.configure({
    sandbox: 'bubblewrap',
    network: 'none',
    default_agent: 'shell',
    agents: { shell: { command: ['sh', '-c'] } },
    ...settings,
  });
  return { machine, cwd, allow, run: (args, options) => machine.vp(['run', ...args], { cwd, ...options }) };
}

test("the agent changes the directory's files, and gives vp its exit code", async () => {
  const { run, cwd } = withShell();

  const { code, stdout, stderr } = await run(['shell', '--', 'pwd; git log --format=%s; touch new; exit 7']);

  expect([code, stdout, stderr]).toEqual([7, '/workspace\nStart\n', '']);
  expect(existsSync(join(cwd, 'new'))).toBe(true);
});

test('-e sets a variable or copies one, and no other gets in', async () => {
  const { run } = withShell();
  const { stdout } = await run(['-e', 'A=x=1', '-e', 'B', '--', 'echo "$A,$B,$C"'], {
    env: { B: 'mine', C: 'private' },
  });
  expect(stdout).toBe('x=1,mine,\n');
});

test.each([
  [['nobody'], 1, /no agent "nobody".*claude, codex, gemini, opencode, stub, shell/],
  [['stub'], 1, /no terminal interface/],
  [['--provider', 'far'], 1, /no provider "far"/],
  [['--profile', 'work'], 1, /vp profile create work/],
  [['-w', 'missing'], 1, /missing is not a directory/],
  [['-w', '..'], 1, /vp config allow-dir/],
  [['-w', '.git'], 1, /part of a git directory/],
  [['-e', 'UNSET'], 2, /UNSET copies a variable that is not set/],
  [['-e', 'MY KEY=hidden'], 2, /^(?!.*hidden).*"MY KEY" is not a variable's name/],
  [['--sandbox', 'jail'], 2, /bubblewrap, podman, docker, none/],
])('%j is refused with the fix', async (args, code, message) => {
  expect(await withShell().run(args)).toMatchObject({ code, stderr: expect.stringMatching(message) });
});

describe.each(['bubblewrap', 'none'])('with the sandbox %s', (sandbox) => {
  async function withReal(name) {
    const { machine, run } = withShell();
    const real = await realAgent(machine, name, { script: { scenario: 'text' } });
    machine.configure({ ...real.config, sandbox, network: sandbox === 'none' ? 'host' : 'none' });
    return { ...real, machine, run, profile: join(machine.configDir, 'agents', name) };
  }

  test("claude uses the profile's login, not the user's, and continues the directory's conversation", async () => {
    const { run, mock, machine, profile } = await withReal('claude');
    const login = (accessToken) => JSON.stringify({ claudeAiOauth: { accessToken, scopes: ['user:inference'] } });
    machine.write(join(machine.home, '.claude/.credentials.json'), login('dummy-personal'));
    machine.write(join(profile, '.credentials.json'), login('dummy-profile'));
    const claude = (...args) => run(['c', '-e', `ANTHROPIC_BASE_URL=${mock.url}`, '--', '-p', ...args]);

    await claude('Remember the walrus.');
    const { stdout } = await claude('--continue', 'Go on.');

    expect(stdout).toContain(SUMMARY);
    expect(mock.requests.at(-1).headers.authorization).toBe('Bearer dummy-profile');
    expect(JSON.stringify(mock.requests.at(-1).body)).toContain('Remember the walrus.');
    expect(existsSync(join(machine.home, '.claude.json'))).toBe(false);
  });

  test('a first login made in codex persists, and so does logging out', async () => {
    const { run, machine, profile } = await withReal('codex');

    await run(['x', '--', 'login', '--with-api-key'], { input: 'dummy-first-key' });
    expect(readFileSync(join(profile, '.codex/auth.json'), 'utf8')).toContain('dummy-first-key');
    expect((await run(['x', '--', 'logout'])).output).toContain('Successfully logged out');

    expect((await run(['x', '--', 'login', 'status'])).output).toContain('Not logged in');
    expect(existsSync(join(machine.home, '.codex'))).toBe(false);
  });
});
