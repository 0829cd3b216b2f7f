import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { scratch } from '../support/scratch.js';
import { agentOn, workshop } from './turns.js';

function withProgram(script, settings, more) {
  const machine = scratch();
  const tools = join(machine.write('tools/agent.sh', script), '..');
  const mine = { command: ['sh', `${tools}/agent.sh`], mounts: [`${tools}:ro`], ...settings };
  machine.configure({ sandbox: 'bubblewrap', network: 'none', agents: { mine }, ...more });
  return workshop(machine, 'mine');
}

test('any program gets the prompt after init has run, and what init exports', async () => {
  const init = ['cat; echo noise', 'export C="$A and dummy-secret"'];
  const { turn } = withProgram('cat; echo " $A $B $C"; exit 4', { init, env: { A: 'config', B: 'config' } });

  const { textOf, stderr, exit, invocation } = await turn({ prompt: 'Do it.', env: { B: 'flag' } });

  expect([textOf('text'), stderr, exit.code]).toEqual([['Do it. config flag config and dummy-secret'], 'noise\n', 4]);
  expect(invocation.command.join()).not.toContain('dummy-secret');
});

test.each(['false && true', 'false; true', 'exit 1'])(
  'the init command `%s` is a fault, and stops the start',
  async (failing) => {
    const { result, textOf } = await withProgram('echo started', { init: ['true', failing, 'true'] }).turn();
    expect(result).toEqual({
      ok: false,
      message: expect.stringContaining(`"${failing}" exited with 1`),
      fault: { kind: 'init' },
    });
    expect(textOf('text')).toEqual([]);
  },
);

test("a provider's key is a secret for the agent alone, and only this machine's ports are opened", async () => {
  const providers = { local: { baseUrl: 'http://localhost:4000', keyEnv: 'LOCAL_KEY', model: 'small' } };
  const { turn } = withProgram('echo $VP_PROVIDER_URL $VP_MODEL $VP_PROVIDER_KEY', { model: 'large' }, { providers });
  await expect(turn({ provider: 'local' })).rejects.toThrow('LOCAL_KEY, which is not set');
  await expect(turn({ provider: 'constructor' })).rejects.toThrow('Choose one of local');
  vi.stubEnv('LOCAL_KEY', 'dummy\n');

  const env = { OPENAI_BASE_URL: 'http://127.0.0.1:5000/v1', ANTHROPIC_BASE_URL: 'http://example.invalid:6000' };
  const { agent, invocation, textOf } = await turn({ provider: 'local', env });

  expect(textOf('text')).toEqual(['http://localhost:4000 small dummy']);
  expect([invocation.hostPorts, agent.secrets(), agent.shared.env]).toEqual([[4000, 5000], ['dummy'], env]);
});

test('verify shares no login or model key, whichever agent it belongs to', () => {
  const machine = scratch();
  const providers = { unused: { baseUrl: 'http://localhost:4000', keyEnv: 'LOCAL_KEY' } };
  machine.configure({
    providers,
    agents: { claude: { env: { CLAUDE_CODE_OAUTH_TOKEN: 'dummy', NPM_TOKEN: 'kept' } } },
  });
  const keys = { ANTHROPIC_API_KEY: 'a', OPENAI_API_KEY: 'b', GEMINI_API_KEY: 'c', LOCAL_KEY: 'd' };
  const shared = (env) => Object.keys(agentOn(machine, { name: 'claude', env }).agent.shared.env);

  expect(shared({ ...keys, AWS_SECRET_ACCESS_KEY: 'e' })).toEqual(['NPM_TOKEN', 'AWS_SECRET_ACCESS_KEY']);
  expect(shared({ AWS_SECRET_ACCESS_KEY: 'e', CLAUDE_CODE_USE_BEDROCK: '1' })).not.toContain('AWS_SECRET_ACCESS_KEY');
});

test.each([
  ['cluade', 'claude'],
  ['claude-code', 'claude'],
  ['open-code', 'opencode'],
  ['g', 'gemini'],
])('settings for the agent "%s" are refused as a slip for %s', async (written, meant) => {
  const machine = scratch();
  machine.configure({ agents: { [written]: { model: 'large' } } });
  const { code, stderr } = await machine.vp(['login', 'stub']);
  expect([code, stderr]).toEqual([1, expect.stringMatching(`agents.${written} .*Did you mean "${meant}"`)]);
});

test("settings for the Python tool's other agents, and an own agent with a similar name, are left alone", () => {
  const machine = scratch();
  const others = 'qwen auggie tau jcode dsh pi hermes cline junie cursor copilot devstral vibe agy freebuff warp';
  const agents = Object.fromEntries(others.split(' ').map((name) => [name, { env: { A: 'b' } }]));
  machine.configure({ agents: { ...agents, claude2: { command: ['sh'] } } });
  expect(agentOn(machine, { name: 'claude2' }).agent.program).toBe('sh');
});

test('opencode is refused a model that it could not find, before any run', () => {
  const machine = scratch();
  machine.configure({ providers: { local: { baseUrl: 'http://localhost:4000' } } });
  expect(() => agentOn(machine, { name: 'o', provider: 'local' })).toThrow('Pass --model');
  expect(() => agentOn(machine, { name: 'o', model: 'large' })).toThrow('VENDOR/MODEL');
});

test("gemini's settings may have comments, and broken ones are named", () => {
  const machine = scratch();
  const save = (content) => machine.write(join(machine.configDir, 'agents/gemini/.gemini/settings.json'), content);
  const { agent } = agentOn(machine, { name: 'gemini' });
  save('\ufeff// Mine\r\n{"security": {"auth": {"selectedType": "vertex-ai"}},}\r\n');
  expect(agent.missingLogin()).toBeUndefined();
  save('{"security":');
  expect(agent.missingLogin).toThrow('settings.json is not valid JSON');
});

test.each([
  ['g', 'gemini/.gemini/oauth_creds.json', (access_token) => ({ access_token }), 'GEMINI_API_KEY'],
  ['o', 'opencode/.local/share/opencode/auth.json', (key) => ({ openai: { type: 'api', key } }), 'GROQ_API_KEY'],
  ['c', 'claude/.credentials.json', (accessToken) => ({ claudeAiOauth: { accessToken } }), 'ANTHROPIC_API_KEY'],
  ['x', 'codex/.codex/auth.json', (access_token) => ({ tokens: { access_token } }), 'OPENAI_API_KEY'],
])('the login of %s is missing until it holds a token, and its stamp follows it', (name, file, login, variable) => {
  const machine = scratch();
  const save = (content) => machine.write(join(machine.configDir, 'agents', file), JSON.stringify(content));
  const { agent } = agentOn(machine, { name });
  expect(agentOn(machine, { name, env: { [variable]: 'dummy' } }).agent.missingLogin()).toBeUndefined();
  expect(agentOn(machine, { name, profile: 'work' }).agent.missingLogin()).toContain(
    `vp login ${agent.name} --profile work`,
  );
  save({});
  expect(agent.missingLogin()).toContain(`vp login ${agent.name} (`);

  save(login('dummy-first'));
  const stamp = agent.loginStamp();
  expect([agent.missingLogin(), agent.secrets(), agent.loginStamp()]).toEqual([undefined, ['dummy-first'], stamp]);
  save(login('dummy-second'));
  expect(agent.loginStamp()).not.toBe(stamp);
});

test.each([
  ['claude', 'settings.json', '{"env":{"ANTHROPIC_API_KEY":"dummy"}}', ['dummy']],
  ['gemini', '.gemini/.env', '\ufeffGEMINI_API_KEY="dummy"\r\n', ['dummy']],
  ['opencode', 'opencode.json', '{"provider": {"ollama": {}}}', []],
  ['codex', '.codex/config.toml', 'model_provider = "ollama"\n', []],
])('%s needs no login when its %s does without one', (name, file, content, secrets) => {
  const machine = scratch();
  machine.write(join(machine.configDir, 'agents', name, file), content);
  const { agent } = agentOn(machine, { name });
  expect([agent.missingLogin(), agent.secrets()]).toEqual([undefined, secrets]);
});

test('links in a profile are not followed into the host', async () => {
  const machine = scratch();
  const profile = join(machine.configDir, 'agents/claude');
  const command = [
    'sh',
    '-c',
    'cd "$CLAUDE_CONFIG_DIR"; cat CLAUDE.md .credentials.json .claude.json; echo "$CLAUDE_CODE_OAUTH_TOKEN"',
  ];
  machine.configure({ sandbox: 'bubblewrap', network: 'none', agents: { claude: { command } } });
  mkdirSync(profile, { recursive: true });
  const personal = machine.write(join(machine.home, 'personal'), '{"personal":1}');
  for (const name of ['CLAUDE.md', '.credentials.json', '.claude.json', 'oauth-token'])
    symlinkSync(personal, join(profile, name));

  expect((await workshop(machine, 'claude').turn()).textOf('notice')).toEqual(['{}{}']);
});

test("a broken config.toml in codex's profile is named, with its line", async () => {
  const machine = scratch();
  machine.configure({ sandbox: 'bubblewrap', network: 'none', agents: { codex: { command: ['true'] } } });
  machine.write(join(machine.configDir, 'agents/codex/.codex/config.toml'), '\ufeffa = 1\r\nmodel = unquoted\r\n');
  await expect(workshop(machine, 'codex').turn()).rejects.toThrow(/config\.toml cannot be read.*line 2/);
});
