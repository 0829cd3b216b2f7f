import { join } from 'node:path';
import { parseEnv } from 'node:util';
import stripJsonComments from 'strip-json-comments';
import { UserError } from '../../errors.ts';
import type { RunTools } from '../agent.ts';
import type { Setup } from '../backend.ts';
import { type Fields, fields, parseFields, text } from '../json-lines.ts';
import { readPlainFile } from '../login-files.ts';
import { LONGEST_CALL_MS, SERVER } from '../run-tools.ts';

export const SETTINGS_FILE = '.gemini/settings.json';
export const GOOGLE_LOGIN = 'oauth-personal';
const API_KEY = 'gemini-api-key';

/** The profile's `.env` is read here, since Gemini CLI skips it when the repository has one or is untrusted. */
export function variablesOf({ loginDirectory, provider, env }: Setup): Record<string, string> {
  if (!provider) return { ...(parseEnv(readPlainFile(join(loginDirectory, '.gemini/.env'))) as object), ...env };
  // It insists on a key, and adds the API's version itself.
  const url = provider.baseUrl.replace(/(\/v1(beta)?)?\/*$/, '');
  return { ...env, GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: provider.key ?? 'none', GOOGLE_API_KEY: '' };
}

/** How a run authenticates, by Gemini CLI's name for it. */
export function authType(setup: Setup): string {
  const env = variablesOf(setup);
  if (env.GOOGLE_GENAI_USE_VERTEXAI === 'true' && !setup.provider) return 'vertex-ai';
  if (env.GEMINI_API_KEY) return API_KEY;
  const chosen = text(fields(fields(profileSettings(setup).security).auth).selectedType);
  return chosen && chosen !== API_KEY ? chosen : GOOGLE_LOGIN;
}

/** A run's settings.json: the profile's own, with what a run needs laid over it. */
export function runSettings(setup: Setup, selectedType: string, attended: boolean, tools?: RunTools): string {
  const own = profileSettings(setup);
  const security = fields(own.security);
  return JSON.stringify({
    ...own,
    general: { ...fields(own.general), enableAutoUpdate: false, enableAutoUpdateNotification: false },
    // Its own sandbox cannot be nested in ours.
    tools: { ...fields(own.tools), sandbox: false },
    ...(tools && { mcpServers: { ...fields(own.mcpServers), [SERVER]: serverSettings(tools) } }),
    security: {
      ...security,
      auth: { ...fields(security.auth), selectedType },
      // Turning this off would trust every repository.
      ...(!attended && { folderTrust: { enabled: true } }),
    },
    ...(!attended && { advanced: { ...fields(own.advanced), ignoreLocalEnv: true } }),
  });
}

/** It hides variables that look secret from a server, unless its settings name them. */
function serverSettings({ command: [command, ...args], variables }: RunTools): Fields {
  const env = Object.fromEntries(variables.map((name) => [name, `$${name}`]));
  return { command, args, env, trust: true, timeout: LONGEST_CALL_MS };
}

function profileSettings({ loginDirectory }: Setup): Fields {
  const path = join(loginDirectory, SETTINGS_FILE);
  const settings = parseFields(stripJsonComments(readPlainFile(path), { trailingCommas: true }).trim() || '{}');
  if (settings) return settings;
  throw new UserError(`${path} is not valid JSON. Correct it, or remove it.`);
}
