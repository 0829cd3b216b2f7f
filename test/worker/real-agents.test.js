import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { codexLogin } from '../support/mock-openai-login.js';
import { NPM_BIN } from '../support/real-agents.js';
import { SYSTEM_PATH } from '../support/scratch.js';
import { realCard } from './real-cards.js';

describe.each([
  ["the suite's user", false],
  ['an ordinary user', true],
])('as %s', (_, ordinaryUser) => {
  test.each([
    ['claude', 'bubblewrap', []],
    ['claude', 'bubblewrap', ['--ikwid']],
    ['codex', 'bubblewrap', []],
    ['codex', 'bubblewrap', ['--ikwid']],
    ['claude', 'podman', ['--ikwid']],
    ['claude', 'docker', ['--ikwid']],
  ])('%s takes a card to Review in %s, with the flags %j', async (name, kind, more) => {
    const { flags, expectHandOver } = await realCard(name, { kind, ordinaryUser });
    await expectHandOver([...flags, '-e', 'MOCK_KEY', ...more]);
  });
});

test('codex is found on PATH as npm installs it, and works with a saved login', async () => {
  const env = { PATH: `${NPM_BIN}:${SYSTEM_PATH}` };
  const { shop, mock, expectHandOver } = await realCard('codex', { env, ordinaryUser: true });
  shop.configure();
  const profile = join(shop.configDir, 'agents/codex/.codex');
  const login = codexLogin('dummy-refresh');
  const features = 'features = { plugins = false, apps = false, enable_request_compression = false }';
  shop.write(join(profile, 'config.toml'), `chatgpt_base_url = "${mock.url}"\n${features}\n`);
  shop.write(join(profile, 'auth.json'), JSON.stringify(login));

  await expectHandOver(['--agent', 'codex', '-e', `OPENAI_BASE_URL=${mock.url}/v1`]);

  expect(mock.requests[0].headers.authorization).toBe(`Bearer ${login.tokens.access_token}`);
});
