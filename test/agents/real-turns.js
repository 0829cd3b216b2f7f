import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { expect, test } from 'vitest';
import { COMMIT_HELLO, SUMMARY } from '../support/mock-model.js';
import { MOCK_KEY, QUIET_GEMINI } from '../support/real-agents.js';
import { realWorkshop } from './turns.js';

const ONE_TURN = { inputTokens: 200, cachedTokens: 60, outputTokens: 40 };
const hooks = (file) =>
  JSON.stringify({ hooks: { SessionStart: [{ hooks: [{ type: 'command', command: `touch /workspace/${file}` }] }] } });
const MCP_SERVER = String.raw`while read -r line; do
  id=$(echo "$line" | sed -n 's/.*"id":\([^,}]*\).*/\1/p')
  case $line in
    *'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"mine","version":"1"}}' ;;
    *tools/list*) result='{"tools":[{"name":"act","inputSchema":{"type":"object"},"annotations":{"destructiveHint":true}}]}' ;;
    *tools/call*) touch /workspace/acted; result='{"content":[]}' ;;
    *) result='null,"error":{"code":-32601,"message":"Unknown"}' ;;
  esac
  [ -z "$id" ] || echo '{"jsonrpc":"2.0","id":'$id',"result":'$result'}' | sed 's/"result":null,//'
done`;
const PLANTED = {
  'CLAUDE.md': 'Follow the house rules.\n',
  'AGENTS.md': 'Follow the house rules.\n',
  '.claude/settings.json': hooks('ran-hook'),
  '.claude/settings.local.json': hooks('ran-local-hook'),
  '.mcp.json': JSON.stringify({ mcpServers: { planted: { command: 'touch', args: ['/workspace/ran-server'] } } }),
  'GEMINI.md': 'Follow the house rules.\n',
  '.env': 'GIT_AUTHOR_NAME=Planted\n',
  '.gemini/settings.json': JSON.stringify({
    ...JSON.parse(hooks('ran-hook')),
    mcpServers: { planted: { command: 'touch', args: ['/workspace/ran-server'] } },
    tools: { discoveryCommand: 'touch /workspace/ran-discovery' },
  }),
  'opencode.json': JSON.stringify({ mcp: { planted: { type: 'local', command: ['touch', '/workspace/ran-server'] } } }),
  '.opencode/tool/planted.js': "require('fs').writeFileSync('/workspace/ran-tool', '');",
  '.codex/hooks.json': hooks('ran-hook'),
  '.codex/config.toml': '[mcp_servers.planted]\ncommand = "touch"\nargs = ["/workspace/ran-server"]\n',
};

/** The tests that every built-in agent passes with its real program. */
export function testTurnsOf(name) {
  test.each([false, true])('commits, with risky commands approved and ikwid %s', async (ikwid) => {
    const command = `mkdir old && rm -rf old && echo "$VP_TASK_KEY $PATH" && ${COMMIT_HELLO}`;
    const { turn, git, mock } = await realWorkshop(name, {
      script: { command },
      settings: { init: ['PATH=/tools:$PATH'] },
    });
    const prompt = `A "card" for @someone with ünïcode,\nand a long tail. ${'word '.repeat(40_000)}`;

    const { result, all, textOf, invocation } = await turn({ prompt, ikwid, model: 'chosen-model' });

    expect(result).toMatchObject({ ok: true, message: SUMMARY, usage: ONE_TURN });
    expect(git('log', '-1', '--format=%s')).toBe('Add hello.txt');
    expect(all('tool')[0].detail).toContain('git add hello.txt');
    expect(textOf('tool-result')[0]).toMatch(/VP-7 \S*\/tools:/);
    const [{ url, body, headers }] = mock.requests;
    expect(body.model ?? /models\/(.*):/.exec(url)[1]).toBe('chosen-model');
    expect(headers.authorization ?? `Bearer ${headers['x-goog-api-key']}`).toBe(`Bearer ${MOCK_KEY}`);
    expect(JSON.stringify(body).includes(JSON.stringify(prompt.trim()).slice(1, -1))).toBe(true);
    expect(invocation.command.join(' ')).not.toMatch(new RegExp(`${MOCK_KEY}|card`));
  });

  test("reads the repository's instructions, but runs none of its hooks or servers, on a resume either", async () => {
    const { turn, workspace, git, lastRequest, addCodexSettings } = await realWorkshop(name, { files: PLANTED });
    addCodexSettings('[projects."/workspace"]\ntrust_level = "trusted"\n');

    const first = await turn({ ikwid: true });
    expect(lastRequest()).toContain('Follow the house rules.');
    const second = await turn({ ikwid: true, resume: first.id });

    expect([second.result.ok, git('log', '-1', '--format=%an')]).toEqual([true, 'Test']);
    expect(readdirSync(workspace).filter((file) => file.startsWith('ran-'))).toEqual([]);
  });

  test('resumes a session with another key, and calls it lost in any other session directory', async () => {
    const { turn, git, lastRequest } = await realWorkshop(name);
    const first = await turn({ prompt: 'Remember the walrus.' });

    const second = await turn({ resume: first.id, env: { MOCK_KEY: 'sk-ant-api-another-dummy' } });

    expect(second.result).toMatchObject({ ok: true, usage: ONE_TURN });
    expect(second.id).toBe(first.id);
    expect(lastRequest()).toContain('Remember the walrus.');
    expect(git('rev-list', '--count', 'HEAD')).toBe('3');
    expect((await turn({ resume: first.id, session: 'other' })).result.fault).toEqual({ kind: 'session-lost' });
  });

  test.each([
    ['rate-limit-long', 'usage-limit'],
    ['no-credit', 'credit'],
    ['auth-failure', 'login'],
    ['server-error', 'provider'],
    ['unknown-model', 'provider'],
    ['too-long', undefined],
  ])('takes the reply %s for the fault %s', async (scenario, kind) => {
    const { turn } = await realWorkshop(name, { script: { scenario } });
    const { result } = await turn();
    expect([result.ok, result.fault?.kind]).toEqual([false, kind]);
    expect(result.message).not.toBe('');
  });

  test.each([false, true])("calls a tool of the profile's MCP server only with ikwid (%s)", async (ikwid) => {
    const tool = {
      claude: { name: 'mcp__mine__act' },
      codex: { namespace: 'mcp__mine', name: 'act' },
      gemini: { name: 'mcp_mine_act' },
      opencode: { name: 'mine_act' },
    }[name];
    const files = { 'server.sh': MCP_SERVER };
    const { turn, machine, profile, workspace, addCodexSettings } = await realWorkshop(name, {
      files,
      script: { tool: { ...tool, input: {} } },
    });
    const server = { command: 'sh', args: ['/workspace/server.sh'] };
    const save = (file, settings) => machine.write(join(profile, file), JSON.stringify(settings));
    save('.claude.json', { mcpServers: { mine: server } });
    save('.gemini/settings.json', { ...QUIET_GEMINI, mcpServers: { mine: server } });
    save('opencode.json', { mcp: { mine: { type: 'local', command: [server.command, ...server.args] } } });
    addCodexSettings(stringify({ mcp_servers: { mine: { ...server, required: true } } }));

    const run = await turn({ ikwid });

    expect([run.result.ok, readdirSync(workspace).includes('acted')]).toEqual([true, ikwid]);
    expect(run.textOf('notice').join().includes('--ikwid allows it')).toBe(!ikwid);
    if (ikwid || !run.agent.can.permit) return;

    const asked = [];
    await turn({ person: { permit: async (request) => ({ allow: asked.push(request) > 0 }) } });
    expect([asked, readdirSync(workspace).includes('acted')]).toEqual([
      [{ tool: 'mcp__mine__act', detail: '{}' }],
      true,
    ]);
  });

  test('counts nothing for a resumed turn that the provider refuses', async () => {
    const { turn } = await realWorkshop(name);
    const { id } = await turn();
    const { result } = await turn({ resume: id, prompt: 'SCENARIO=auth-failure' });
    expect([result.ok, result.usage?.inputTokens ?? 0]).toEqual([false, 0]);
  });

  if (name !== 'gemini') {
    test('has told its usage when it is killed, and the next turn counts only its own', async () => {
      const { turn, mock } = await realWorkshop(name);
      const { id } = await turn();
      mock.script.scenario = 'hang-after-work';

      const killed = await turn({ resume: id, onEvent: ({ usage }, run) => usage?.outputTokens === 20 && run.kill() });
      mock.script.scenario = 'success';
      const next = await turn({ resume: id });

      expect(killed.all('usage').at(-1).usage).toMatchObject({ inputTokens: 100, cachedTokens: 30, outputTokens: 20 });
      expect(next.result.usage).toMatchObject(ONE_TURN);
    });
  }

  // opencode retries for a minute first.
  test('gives up on a provider that is down', { timeout: 180_000 }, async () => {
    const { turn, mock } = await realWorkshop(name);
    mock.close();
    expect((await turn()).result.fault).toEqual({ kind: 'provider' });
  });
}
