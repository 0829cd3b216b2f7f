import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { COMMIT_HELLO, SUMMARY } from '../support/mock-model.js';
import { MOCK_KEY } from '../support/real-agents.js';
import { realWorkshop } from './turns.js';

const HOUR_MS = 3_600_000;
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
  '.codex/hooks.json': hooks('ran-hook'),
  '.codex/config.toml': '[mcp_servers.planted]\ncommand = "touch"\nargs = ["/workspace/ran-server"]\n',
};

describe.each(['claude', 'codex'])('the real %s', (name) => {
  test.each([false, true])('commits, with risky commands approved and ikwid %s', async (ikwid) => {
    const command = `mkdir old && rm -rf old && echo "$VP_TASK_KEY $PATH" && ${COMMIT_HELLO}`;
    const { turn, git, mock } = await realWorkshop(name, {
      script: { command },
      settings: { init: ['PATH=/tools:$PATH'] },
    });
    const prompt = `A "card" with ünïcode,\nand a long tail. ${'word '.repeat(40_000)}`;

    const { result, all, textOf, invocation } = await turn({ prompt, ikwid, model: 'chosen-model' });

    expect(result).toMatchObject({ ok: true, message: SUMMARY, usage: { inputTokens: 200, outputTokens: 40 } });
    expect(git('log', '-1', '--format=%s')).toBe('Add hello.txt');
    expect(all('tool')[0].detail).toContain('git add hello.txt');
    expect(textOf('tool-result')[0]).toMatch(/VP-7 \S*\/tools:/);
    const [{ body, headers }] = mock.requests;
    expect([body.model, headers.authorization]).toEqual(['chosen-model', `Bearer ${MOCK_KEY}`]);
    expect(JSON.stringify(body).includes(JSON.stringify(prompt.trim()).slice(1, -1))).toBe(true);
    expect(invocation.command.join(' ')).not.toMatch(new RegExp(`${MOCK_KEY}|card`));
  });

  test("reads the repository's instructions, but runs none of its hooks or servers, on a resume either", async () => {
    const { turn, workspace, lastRequest, addCodexSettings } = await realWorkshop(name, { files: PLANTED });
    addCodexSettings('[projects."/workspace"]\ntrust_level = "trusted"\n');

    const first = await turn({ ikwid: true });
    expect(lastRequest()).toContain('Follow the house rules.');
    const second = await turn({ ikwid: true, resume: first.id });

    expect(second.result.ok).toBe(true);
    expect(readdirSync(workspace).filter((file) => file.startsWith('ran-'))).toEqual([]);
  });

  test('resumes a session with another key, and calls it lost in any other session directory', async () => {
    const { turn, git, lastRequest } = await realWorkshop(name);
    const first = await turn({ prompt: 'Remember the walrus.' });

    const second = await turn({ resume: first.id, env: { MOCK_KEY: 'sk-ant-api-another-dummy' } });

    expect(second.result).toMatchObject({ ok: true, usage: { inputTokens: 400, outputTokens: 80 } });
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
    const tool = name === 'claude' ? { name: 'mcp__mine__act' } : { namespace: 'mcp__mine', name: 'act' };
    const files = { 'server.sh': MCP_SERVER };
    const { turn, machine, profile, workspace, addCodexSettings } = await realWorkshop(name, {
      files,
      script: { tool: { ...tool, input: {} } },
    });
    const server = { command: 'sh', args: ['/workspace/server.sh'] };
    machine.write(join(profile, '.claude.json'), JSON.stringify({ mcpServers: { mine: server } }));
    addCodexSettings(stringify({ mcp_servers: { mine: { ...server, required: true } } }));

    const run = await turn({ ikwid });

    expect(readdirSync(workspace).includes('acted')).toBe(ikwid);
    expect(run.textOf('notice').join().includes('--ikwid allows it')).toBe(!ikwid);
  });

  test('gives up on a provider that is down', async () => {
    const { turn, mock } = await realWorkshop(name);
    mock.close();
    expect((await turn()).result.fault).toEqual({ kind: 'provider' });
  });

  test('learns when a usage limit lifts, and keeps the commit made before it', async () => {
    const { turn, mock, git } = await realWorkshop(name, { script: { scenario: 'limit-after-work' } });
    const subscription = {
      provider: undefined,
      env: { ANTHROPIC_BASE_URL: mock.url, CLAUDE_CODE_OAUTH_TOKEN: 'dummy' },
    };
    const before = Date.now() - 1000;

    const { fault } = (await turn(name === 'claude' ? subscription : {})).result;

    expect(fault.kind).toBe('usage-limit');
    expect(fault.resetsAt).toBeGreaterThan(before + HOUR_MS);
    expect(fault.resetsAt).toBeLessThanOrEqual(Date.now() + HOUR_MS);
    expect(git('log', '-1', '--format=%s')).toBe('Add hello.txt');
  });
});

test('the real claude is told that nobody can answer its question', async () => {
  const options = ['Red', 'Blue'].map((label) => ({ label, description: label }));
  const questions = [{ question: 'Which colour?', header: 'Colour', options, multiSelect: false }];
  const { turn, lastRequest } = await realWorkshop('claude', {
    script: { tool: { name: 'AskUserQuestion', input: { questions } } },
  });

  const { result, textOf } = await turn({ ikwid: true });

  expect(result.ok).toBe(true);
  expect(textOf('notice').join()).toContain('Which colour?');
  expect(lastRequest()).toContain('Decide yourself');
});
