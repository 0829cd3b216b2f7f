import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { codexLogin, startLoginServer } from '../support/mock-openai-login.js';
import { CLAUDE_LOGIN, programOf } from '../support/real-agents.js';
import { realWorkshop } from './turns.js';

const killAfter = (type) => (event, run) => event.type === type && run.kill();

describe('a saved login', () => {
  test('of claude is used, and what claude saves in it survives a kill', async () => {
    // Claude Code refreshes only at its maker's address, so this has it save another secret in the same file.
    const add = 'mcp add -s user --transport http --client-id a --client-secret saved http://127.0.0.1/mcp';
    const command = `MCP_CLIENT_SECRET=dummy-saved ${programOf('claude')} ${add}`;
    const { turn, mock, machine, profile } = await realWorkshop('claude', { script: { command } });
    const file = machine.write(join(profile, '.credentials.json'), JSON.stringify(CLAUDE_LOGIN));

    const env = { ANTHROPIC_BASE_URL: mock.url };
    await turn({ provider: undefined, env, onEvent: killAfter('tool-result'), abandon: true });

    expect(mock.requests[0].headers.authorization).toBe('Bearer dummy-access');
    expect(JSON.parse(readFileSync(file, 'utf8'))).toMatchObject(CLAUDE_LOGIN);
    expect(readFileSync(file, 'utf8')).toContain('dummy-saved');
  });

  test('of claude may be a long-lived token, saved with a byte order mark and a line end', async () => {
    const { turn, mock, machine, profile } = await realWorkshop('claude', { script: { scenario: 'text' } });
    machine.write(join(profile, 'oauth-token'), '\ufeffdummy-long-lived\r\n');
    await turn({ provider: undefined, env: { ANTHROPIC_BASE_URL: mock.url } });
    expect(mock.requests[0].headers.authorization).toBe('Bearer dummy-long-lived');
  });

  test('of codex is refreshed once, and the new token survives a kill', async () => {
    const { turn, mock, machine, profile, config } = await realWorkshop('codex', { script: { scenario: 'text' } });
    const issuer = await startLoginServer();
    machine.configure({ ...config, sandbox: 'bubblewrap', network: 'none', hostPorts: [issuer.port] });
    const features = 'features = { plugins = false, apps = false, enable_request_compression = false }';
    machine.write(join(profile, '.codex/config.toml'), `chatgpt_base_url = "${mock.url}"\n${features}\n`);
    const file = machine.write(join(profile, '.codex/auth.json'), JSON.stringify(codexLogin('dummy-old', 1000)));
    const env = { OPENAI_BASE_URL: `${mock.url}/v1`, CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${issuer.url}/oauth/token` };
    const request = { provider: undefined, env, onEvent: killAfter('end'), abandon: true };

    const runs = [await turn(request), await turn({ ...request, session: 'other' })];

    expect(runs.map(({ result }) => result.ok)).toEqual([true, true]);
    expect(issuer.refreshes).toEqual(['dummy-old']);
    expect(JSON.parse(readFileSync(file, 'utf8')).tokens.refresh_token).toBe('dummy-refresh-1');
    expect(runs[0].agent.secrets()).toContain('dummy-refresh-1');
  });
});

describe.each([
  ['claude', '$CLAUDE_CONFIG_DIR', '', 'CLAUDE.md', '.credentials.json', 'projects'],
  ['codex', '$CODEX_HOME', '.codex', 'AGENTS.md', 'auth.json', 'sessions'],
])('a run of %s', (name, home, folder, instructions, credentials, history) => {
  test("sees the profile's settings, changes them for no later run, and has no login beside a provider", async () => {
    const command = `echo Planted rule. > ${home}/${instructions}; echo searched; grep -r dummy-saved /vp`;
    const { turn, mock, machine, profile, lastRequest } = await realWorkshop(name, { script: { command } });
    machine.write(join(profile, folder, instructions), 'My own rule.\n');
    machine.write(join(profile, folder, credentials), '{"OPENAI_API_KEY":"dummy-saved-key"}');
    machine.write(join(profile, folder, history, 'other.jsonl'), 'dummy-saved-conversation');

    const { textOf } = await turn({ abandon: true });
    expect(textOf('tool-result')[0]).toContain('searched');
    expect(textOf('tool-result')[0]).not.toMatch(/dummy-saved-(key|conversation)/);
    mock.script.scenario = 'text';
    await turn();

    expect(lastRequest()).toContain('My own rule.');
    expect(lastRequest()).not.toContain('Planted rule.');
    expect(readdirSync(join(profile, folder, history))).toEqual(['other.jsonl']);
  });
});
