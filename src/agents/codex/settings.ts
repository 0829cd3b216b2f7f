import { join } from 'node:path';
import { messageOf, UserError } from '../../errors.ts';
import type { RunTools } from '../agent.ts';
import type { Setup, Turn } from '../backend.ts';
import { type Fields, fields } from '../json-lines.ts';
import { readPlainFile } from '../login-files.ts';
import { KEY_VARIABLE, withVersion } from '../provider.ts';
import { LONGEST_CALL_MS, SERVER } from '../run-tools.ts';
import { codexDirectory } from './login.ts';

/** The endpoint that stands in for the saved login: the provider, or OpenAI's with a key from the variables. */
function endpointOf({ provider, env }: Setup): Setup['provider'] {
  const key = env.CODEX_API_KEY || env.OPENAI_API_KEY;
  return provider ?? (key ? { baseUrl: env.OPENAI_BASE_URL || 'https://api.openai.com/v1', key } : undefined);
}

export function needsLogin(setup: Setup): boolean {
  const namesProvider = /^\s*model_provider\s*=\s*["'](?!openai["'])/m.test(readPlainFile(settingsFile(setup)));
  return !endpointOf(setup) && !namesProvider;
}

export function endpointEnv(setup: Setup): Record<string, string> {
  const key = endpointOf(setup)?.key;
  return key ? { [KEY_VARIABLE]: key } : {};
}

/** A run's config.toml: the profile's own, with what a run needs laid over it. */
export async function runSettings(setup: Setup, turn?: Turn): Promise<string> {
  const { parse, stringify } = await import('smol-toml');
  // Every repository is /workspace, so trust given to one would let them all run their hooks and servers.
  const { projects, ...own } = readSettings(setup, parse);
  const endpoint = endpointOf(setup);
  const providers = fields(own.model_providers);
  return stringify({
    // A login shell would reset PATH, and lose the user's toolchains.
    allow_login_shell: false,
    ...own,
    check_for_update_on_startup: false,
    cli_auth_credentials_store: 'file',
    features: {
      ...fields(own.features),
      unbounded_connection_retries: false,
      // A snapshot is a file with every variable in it, secrets too.
      shell_snapshot: false,
      ...(turn?.person && { default_mode_request_user_input: true }),
      // What is typed into an approved command's terminal is not asked about.
      ...(turn?.person?.permit && { unified_exec_tty: false }),
    },
    ...(turn?.tools && { mcp_servers: { ...fields(own.mcp_servers), [SERVER]: serverSettings(turn.tools) } }),
    ...(setup.reasoningEffort && { model_reasoning_effort: setup.reasoningEffort }),
    ...(setup.model && { model: setup.model }),
    ...(setup.env.OPENAI_BASE_URL && { openai_base_url: setup.env.OPENAI_BASE_URL }),
    ...(endpoint && {
      model_provider: 'vp',
      model_providers: {
        ...providers,
        vp: {
          ...fields(providers.vp),
          name: 'vp',
          base_url: withVersion(endpoint.baseUrl),
          ...(endpoint.key && { env_key: KEY_VARIABLE }),
        },
      },
    }),
  });
}

function serverSettings({ command: [command, ...args], variables }: RunTools): Fields {
  return {
    command,
    args,
    env_vars: variables,
    default_tools_approval_mode: 'approve',
    // Called from its script tool, a question would hand control back to the model while it waits.
    omit_tools_from: ['deferred', 'code_mode'],
    tool_timeout_sec: LONGEST_CALL_MS / 1000,
  };
}

function settingsFile(setup: Setup): string {
  return join(codexDirectory(setup), 'config.toml');
}

function readSettings(setup: Setup, parse: (toml: string) => Fields): Fields {
  const path = settingsFile(setup);
  try {
    return parse(readPlainFile(path));
  } catch (error) {
    // The lines after the first quote the file, which may hold keys.
    const reason = `${messageOf(error).split('\n')[0]}, line ${fields(error).line}`;
    throw new UserError(`${path} cannot be read (${reason}). Correct it, or remove it.`);
  }
}
