import { join } from 'node:path';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import type { Invocation, SessionPlace } from '../agent.ts';
import type { Backend, Setup } from '../backend.ts';
import { briefedPrompt } from '../custom.ts';
import { createHome } from '../home.ts';
import { text } from '../json-lines.ts';
import { lendFile, takeFileBack } from '../lend-file.ts';
import { entryAt, noLoginMessage, readJsonFile } from '../login-files.ts';
import { refuseToLoad } from '../refusal.ts';
import { SERVER } from '../run-tools.ts';
import { secretValues } from '../secrets.ts';
import { converseWithGemini } from './conversation.ts';
import { authType, GOOGLE_LOGIN, runSettings, SETTINGS_FILE, variablesOf } from './settings.ts';

const SETTINGS = 'GEMINI.md agents commands google_accounts.json installation_id policies skills'.split(' ');
const CREDENTIALS = '.gemini/oauth_creds.json';
const REPOSITORY_VARIABLES = '.gemini/.env';

// The lowest priorities, so that the profile's own rules come first.
const NO_MCP_TOOLS = mcpRule('*', 'deny', 0) + mcpRule(SERVER, 'allow', 1);

/** Gemini CLI. The profile's folder is laid out as its home. */
export function gemini(setup: Setup): Backend {
  const { command = ['gemini'], loginDirectory, provider, model, ikwid } = setup;
  const modelFlag = model ? [`--model=${model}`] : [];

  function savedTokens(): string[] {
    const { access_token, refresh_token, id_token } = readJsonFile(join(loginDirectory, CREDENTIALS));
    return [access_token, refresh_token, id_token].map(text).filter(Boolean);
  }

  async function invoke(place: SessionPlace, sandbox: Sandbox, settings: string, args: string[]): Promise<Invocation> {
    const home = await createHome(
      {
        from: loginDirectory,
        settings: SETTINGS.map((name) => `.gemini/${name}`),
        history: '.gemini/tmp',
        files: { [SETTINGS_FILE]: settings, 'no-mcp-tools.toml': NO_MCP_TOOLS },
      },
      place,
      sandbox,
    );
    const login = provider ? [] : lendFile(loginDirectory, CREDENTIALS, home, sandbox);
    return {
      command: [...command, ...args],
      env: { ...variablesOf(setup), GEMINI_CLI_HOME: home.path, NO_BROWSER: 'true' },
      mounts: [...home.mounts, ...login],
      hostPorts: [],
      async cleanUp() {
        if (!provider && sandbox.kind === 'none') takeFileBack(loginDirectory, CREDENTIALS, home);
        await home.remove();
      },
    };
  }

  return {
    program: command[0] ?? '',
    defaultImage: 'vibepod/gemini:latest',
    reports: 'tokens',
    tokens: () => [...savedTokens(), ...(provider ? [] : secretValues(variablesOf(setup)))],
    missingLogin: () =>
      authType(setup) === GOOGLE_LOGIN && savedTokens().length === 0
        ? noLoginMessage(setup, 'GEMINI_API_KEY')
        : undefined,

    async turn(turn, sandbox) {
      const { resume, tools } = turn;
      const hasVariables = entryAt(join(turn.workspace, REPOSITORY_VARIABLES));
      if (hasVariables && !ikwid) return refuseToLoad('Gemini CLI', [REPOSITORY_VARIABLES]);
      // In any other mode it refuses a command such as `rm -rf`, whatever a policy says.
      const args = ['--output-format=stream-json', '--approval-mode=yolo', '--skip-trust', ...modelFlag];
      if (resume) args.push(`--resume=${resume}`);
      const invocation = await invoke(turn, sandbox, runSettings(setup, authType(setup), false, tools), args);
      const home = invocation.env.GEMINI_CLI_HOME;
      const policies = ikwid ? [] : [`--policy=${home}/.gemini/policies`, `--policy=${home}/no-mcp-tools.toml`];
      return {
        ...invocation,
        command: [...invocation.command, ...policies],
        // Settings are read before --skip-trust takes effect, which leaves out the repository's. A relaunch would read them.
        env: { ...invocation.env, GEMINI_CLI_NO_RELAUNCH: 'true' },
        converse: converseWithGemini(briefedPrompt(turn)),
      };
    },

    interactive(session, sandbox) {
      const args = [...modelFlag, ...(ikwid ? ['--approval-mode=yolo'] : []), ...session.args];
      return invoke(session, sandbox, runSettings(setup, authType(setup), true), args);
    },

    // It has no command for logging in, but does so before its interface starts.
    logIn: (place, sandbox) =>
      invoke(place, sandbox, runSettings(setup, GOOGLE_LOGIN, true), ['--skip-trust', '--prompt-interactive=/quit']),
  };
}

function mcpRule(server: string, decision: string, priority: number): string {
  return `[[rule]]\ntoolName = "*"\nmcpName = "${server}"\ndecision = "${decision}"\npriority = ${priority}\n`;
}
