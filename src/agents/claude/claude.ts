import type { Sandbox } from '../../sandbox/sandbox.ts';
import type { Invocation, SessionPlace } from '../agent.ts';
import type { Backend, Setup } from '../backend.ts';
import { createHome, workspacePath } from '../home.ts';
import { LONGEST_CALL_MS, SERVER } from '../run-tools.ts';
import { secretValues } from '../secrets.ts';
import { converseWithClaude } from './conversation.ts';
import { keepAccount, lendLogin, missingLogin, retireLongLivedToken, savedTokens, settingsEnv } from './login.ts';

const SETTINGS = 'settings.json CLAUDE.md keybindings.json agents commands hooks output-styles rules skills'.split(' ');
const STREAM_JSON = ['-p', '--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];
const BRIEFING = 'briefing.md';
// Rules that ask outrank rules that allow, in the profile or written by the run, and Claude Code's own trust in a command.
const ASKED = ['Bash', 'Monitor', 'Edit', 'Write', 'NotebookEdit', 'WebFetch'];
const ALWAYS_ASK = ['--permission-mode=default', `--settings=${JSON.stringify({ permissions: { ask: ASKED } })}`];

/** Claude Code. */
export function claude(setup: Setup): Backend {
  const { command = ['claude'], model, reasoningEffort, ikwid } = setup;
  const modelFlags = [
    ...(model ? [`--model=${model}`] : []),
    ...(reasoningEffort ? [`--effort=${reasoningEffort}`] : []),
  ];
  const skipApprovals = ['--dangerously-skip-permissions'];

  async function invoke(
    place: SessionPlace,
    sandbox: Sandbox,
    args: string[],
    attended: boolean,
    files?: Record<string, string>,
  ): Promise<Invocation> {
    const layout = { from: setup.loginDirectory, settings: SETTINGS, history: 'projects', files };
    const home = await createHome(layout, place, sandbox);
    const login = lendLogin(setup, home, sandbox);
    return {
      command: [...command, ...args],
      env: {
        CLAUDE_CONFIG_DIR: home.path,
        DISABLE_AUTOUPDATER: '1',
        // Without this, root may not skip approvals.
        ...(sandbox.kind !== 'none' && { IS_SANDBOX: '1' }),
        ...login.env,
        ...providerEnv(setup),
      },
      mounts: [...home.mounts, ...login.mounts],
      hostPorts: [],
      async cleanUp() {
        if (attended) keepAccount(setup, home);
        await home.remove();
      },
    };
  }

  return {
    program: command[0] ?? '',
    defaultImage: 'vibepod/claude:latest',
    reports: 'cost',
    tokens: () => [...savedTokens(setup), ...secretValues(settingsEnv(setup))],
    missingLogin: () => missingLogin(setup),

    async turn(request, sandbox) {
      const { resume, briefing, tools, person } = request;
      const unasked = ikwid && sandbox.kind !== 'none' ? skipApprovals : ['--permission-mode=acceptEdits'];
      const args = [
        ...STREAM_JSON,
        ...modelFlags,
        ...(person?.permit ? ALWAYS_ASK : unasked),
        '--permission-prompt-tool=stdio',
        // The echo of a message is the receipt of a steer.
        '--replay-user-messages',
        // Only these have a reply's output tokens before the turn ends.
        '--include-partial-messages',
        ...(request.budgetUsd ? [`--max-budget-usd=${request.budgetUsd}`] : []),
        // Leaving out the repository's settings also drops its CLAUDE.md; an added directory brings back only that.
        '--setting-sources=user',
        `--add-dir=${workspacePath(request, sandbox)}`,
        ...(resume ? [`--resume=${resume}`] : []),
        ...(request.forkFrom ? ['--fork-session'] : []),
        ...(tools ? [`--mcp-config=${tools.config}`, `--allowedTools=mcp__${SERVER}`] : []),
      ];
      const invocation = await invoke(request, sandbox, args, false, briefing ? { [BRIEFING]: briefing } : {});
      // With a snapshot, a resume or a fork would be told the first turn's briefing.
      const briefed = [
        `--append-system-prompt-file=${invocation.env.CLAUDE_CONFIG_DIR}/${BRIEFING}`,
        '--system-prompt-snapshot=off',
      ];
      const env = {
        ...invocation.env,
        CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: '1',
        // The run ends with the turn, so work left for later would never be done.
        CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
        CLAUDE_CODE_DISABLE_CRON: '1',
        ...(tools && {
          MCP_TOOL_TIMEOUT: `${LONGEST_CALL_MS}`,
          CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT: `${LONGEST_CALL_MS}`,
        }),
      };
      return {
        ...invocation,
        command: [...invocation.command, ...(briefing ? briefed : [])],
        env,
        converse: converseWithClaude({ ...request, ikwid, resumed: Boolean(resume) }),
      };
    },

    interactive: (session, sandbox) =>
      invoke(session, sandbox, [...modelFlags, ...(ikwid ? skipApprovals : []), ...session.args], true),

    async logIn(place, sandbox) {
      const before = savedTokens(setup);
      const invocation = await invoke(place, sandbox, ['auth', 'login'], true);
      return {
        ...invocation,
        async cleanUp() {
          await invocation.cleanUp();
          if (savedTokens(setup).some((token) => !before.includes(token))) retireLongLivedToken(setup);
        },
      };
    },
  };
}

function providerEnv({ provider, model = '' }: Setup): Record<string, string> {
  if (!provider) return {};
  // Claude Code insists on a key. Anthropic takes its own in one header, and gateways take theirs in another.
  const { baseUrl, key = 'none' } = provider;
  const isAnthropics = key.startsWith('sk-ant-api');
  return {
    ANTHROPIC_BASE_URL: baseUrl.replace(/(\/v1)?\/*$/, ''),
    ANTHROPIC_API_KEY: isAnthropics ? key : '',
    ANTHROPIC_AUTH_TOKEN: isAnthropics ? '' : key,
    CLAUDE_CODE_OAUTH_TOKEN: '',
    // Side requests and subagents would otherwise ask for models that the provider lacks.
    ...(model && { ANTHROPIC_DEFAULT_HAIKU_MODEL: model, CLAUDE_CODE_SUBAGENT_MODEL: model }),
  };
}
