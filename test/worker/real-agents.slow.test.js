import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SUMMARY } from '../support/mock-model.js';
import { CLAUDE_LOGIN, programOf } from '../support/real-agents.js';
import { needPrograms } from '../support/sandboxes.js';
import { realCard } from './real-cards.js';

test.each([
  ['gemini', 'bubblewrap', false],
  ['gemini', 'bubblewrap', true],
  ['opencode', 'bubblewrap', false],
  ['opencode', 'bubblewrap', true],
  ['opencode', 'podman', true],
  ['opencode', 'docker', true],
  ['claude', 'podman', false],
  ['claude', 'podman', true],
  ['claude', 'docker', false],
  ['claude', 'docker', true],
  ['codex', 'podman', true],
  ['codex', 'docker', true],
])('%s takes a card to Review in %s (as an ordinary user: %s)', async (name, kind, ordinaryUser) => {
  await (await realCard(name, { kind, ordinaryUser })).expectHandOver();
});

test.each(['gemini', 'opencode'])('a key that is refused to %s costs no attempt', async (name) => {
  const { shop, flags, env } = await realCard(name, { script: { scenario: 'auth-failure' } });

  const { output } = await shop.work([...flags, '--once'], { env });

  expect((await shop.show()).card).toMatchObject({ column: 'planned', attempts: 0 });
  expect(output).toContain(`vp login ${name}`);
});

test.each([
  ['gemini', 'g', ['--skip-trust', '-p'], ['--resume=latest']],
  ['opencode', 'o', ['run'], ['--continue']],
])("vp run continues %s's conversation in a directory", async (name, alias, headless, again) => {
  const { shop, mock, env } = await realCard(name, { script: { scenario: 'text' } });
  const run = (...args) => shop.cli(['run', alias, '--provider', 'mock', '--', ...headless, ...args], { env });

  await run('Remember the walrus.');

  expect(await run('Go on.', ...again)).toContain(SUMMARY);
  expect(JSON.stringify(mock.requests.at(-1).body)).toMatch(/Remember the walrus.*Go on/);
});

test('vp login gemini offers a link and takes a pasted code, so it needs no browser here', async (context) => {
  needPrograms(context, 'script');
  const { shop } = await realCard('gemini');
  const onTerminal = ['sh', '-c', 'exec script -qec "$*" /dev/null', 'sh'];

  const login = shop.start(['login', 'gemini'], { through: onTerminal });
  await login.until(/authorization code/);

  expect(login.seen.stdout).toMatch(/https:\/\/accounts\.google\.com\S+authcode/);
});

test("vp login opencode saves a key in the profile's folder", async () => {
  const command = ['sh', '-c', `exec ${programOf('opencode')} "$@" --provider groq`, 'opencode'];
  const { shop } = await realCard('opencode', { settings: { command, model: undefined } });

  const output = await shop.ok(['login', 'opencode'], { input: 'dummy-typed-key\r' });

  expect(output).toContain('now has');
  const saved = readFileSync(join(shop.configDir, 'agents/opencode/.local/share/opencode/auth.json'), 'utf8');
  expect(JSON.parse(saved)).toEqual({ groq: { type: 'api', key: 'dummy-typed-key' } });
});

test.each(['bubblewrap', 'podman', 'docker'])('claude works with a saved login in %s', async (kind) => {
  const { shop, mock, expectHandOver } = await realCard('claude', { kind, ordinaryUser: true });
  shop.write(join(shop.configDir, 'agents/claude/.credentials.json'), JSON.stringify(CLAUDE_LOGIN), 0o600);

  await expectHandOver(['--agent', 'claude', '-e', `ANTHROPIC_BASE_URL=${mock.url}`]);

  expect(mock.requests[0].headers.authorization).toBe('Bearer dummy-access');
});
