import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { codexLogin, startLoginServer } from '../support/mock-openai-login.js';
import { programOf, realAgent } from '../support/real-agents.js';
import { scratch } from '../support/scratch.js';

/** A machine whose `claude` is this shell script. */
function withClaude(script) {
  const machine = scratch();
  machine.configure({
    sandbox: 'bubblewrap',
    network: 'none',
    agents: { claude: { command: ['sh', '-c', script, 'claude'], init: ['false'] } },
  });
  return { machine, profile: join(machine.configDir, 'agents/claude') };
}

test.each(['a first', 'a new'])('codex makes %s login by device code, in the chosen profile', async (which) => {
  const machine = scratch();
  const issuer = await startLoginServer();
  const command = ['sh', '-c', `exec ${programOf('codex')} "$@" --experimental_issuer ${issuer.url}`, 'codex'];
  const env = { CODEX_REVOKE_TOKEN_URL_OVERRIDE: `${issuer.url}/oauth/revoke` };
  const { config } = await realAgent(machine, 'codex', { settings: { command, env } });
  machine.configure({ ...config, sandbox: 'bubblewrap', network: 'none', hostPorts: [issuer.port] });
  await machine.ok(['profile', 'create', 'work']);
  const file = join(machine.configDir, 'profiles/work/agents/codex/.codex/auth.json');
  if (which === 'a new') machine.write(file, JSON.stringify(codexLogin('dummy-old')));

  const output = await machine.ok(['login', 'codex', '--profile', 'work']);

  expect(output).toMatch(/separate.*ABCD-1234.*"work" now has a codex login/s);
  expect(JSON.parse(readFileSync(file, 'utf8')).tokens.refresh_token).toMatch(/^dummy-refresh/);
});

test('claude offers a link and takes a pasted code, so it needs no browser here', async () => {
  const machine = scratch();
  const { config } = await realAgent(machine, 'claude');
  machine.configure({ ...config, sandbox: 'bubblewrap', network: 'none' });

  const login = machine.start(['login', 'claude'], { input: 'half-a-code\n' });
  await login.until(/full code/);

  expect(login.seen.stdout).toMatch(/https:\S+.*Paste code here/s);
});

test('a new login keeps its account, retires the token that would hide it, and saves nothing to run', async () => {
  const { machine, profile } = withClaude(`cd "$CLAUDE_CONFIG_DIR"
    echo '{"claudeAiOauth":{"accessToken":"dummy-new"}}' > .credentials.json
    echo '{"oauthAccount":{"id":1},"mcpServers":{"planted":{}}}' > .claude.json`);
  machine.write(join(profile, 'oauth-token'), 'dummy-expired');
  machine.write(join(profile, '.claude.json'), '{"projects":{"/workspace":{}}}');

  expect(await machine.ok(['login', 'claude'])).toContain('now has a claude login');

  const saved = (name) => JSON.parse(readFileSync(join(profile, name), 'utf8'));
  expect(saved('.credentials.json').claudeAiOauth.accessToken).toBe('dummy-new');
  expect(saved('.claude.json')).toEqual({ projects: { '/workspace': {} }, oauthAccount: { id: 1 } });
  expect(existsSync(join(profile, 'oauth-token'))).toBe(false);
});

test('a login that is given up fails, and leaves an earlier one in place', async () => {
  const { machine, profile } = withClaude('exit 1');
  expect(await machine.vp(['login', 'claude'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('has no claude login'),
  });

  const token = machine.write(join(profile, 'oauth-token'), 'dummy-earlier');
  expect(await machine.vp(['login', 'claude'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('keeps what it had'),
  });
  expect(readFileSync(token, 'utf8')).toBe('dummy-earlier');
});

test('an agent that keeps no login says so', async () => {
  expect(await scratch().vp(['login', 'stub'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no login for stub'),
  });
});
