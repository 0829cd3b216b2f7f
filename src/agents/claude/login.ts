import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import type { Invocation } from '../agent.ts';
import type { Setup } from '../backend.ts';
import type { Home } from '../home.ts';
import { type Fields, fields, text } from '../json-lines.ts';
import { lendFile } from '../lend-file.ts';
import { noLoginMessage, readJsonFile, readPlainFile, replaceJsonFile } from '../login-files.ts';

const CREDENTIALS = '.credentials.json';
const STATE = '.claude.json';
const LONG_LIVED_TOKEN = 'oauth-token';

const KEY_VARIABLES = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN'];
const CLOUD_VARIABLES = ['CLAUDE_CODE_USE_BEDROCK', 'CLAUDE_CODE_USE_VERTEX', 'CLAUDE_CODE_USE_FOUNDRY'];

// What logging in and the first-run dialogues leave in the state file. None of it names anything to run.
const ACCOUNT_KEYS = ['oauthAccount', 'primaryApiKey', 'customApiKeyResponses', 'hasCompletedOnboarding', 'theme'];

export function savedTokens({ loginDirectory }: Setup): string[] {
  const oauth = fields(readJsonFile(join(loginDirectory, CREDENTIALS)).claudeAiOauth);
  const consoleKey = readJsonFile(join(loginDirectory, STATE)).primaryApiKey;
  return [oauth.accessToken, oauth.refreshToken, consoleKey, longLivedToken(loginDirectory)].map(text).filter(Boolean);
}

/** The variables in the profile's settings, where some people keep their key. */
export function settingsEnv(setup: Setup): Record<string, string> {
  return Object.fromEntries(Object.entries(fields(settingsOf(setup).env)).map(([name, value]) => [name, text(value)]));
}

export function missingLogin(setup: Setup): string | undefined {
  const present = hasOwnKey(setup) || savedTokens(setup).length > 0 || settingsOf(setup).apiKeyHelper;
  return present ? undefined : noLoginMessage(setup, 'ANTHROPIC_API_KEY');
}

/** Gives a run the profile's login, unless a provider stands in for it. */
export function lendLogin(setup: Setup, home: Home, sandbox: Sandbox): Pick<Invocation, 'env' | 'mounts'> {
  const { loginDirectory, provider } = setup;
  // `projects` holds other repositories' prompts, and trust that would apply to every /workspace.
  const { projects, primaryApiKey, ...state } = readJsonFile(join(loginDirectory, STATE));
  writeFileSync(join(home.directory, STATE), JSON.stringify(provider ? state : { ...state, primaryApiKey }));
  if (provider) return { env: {}, mounts: [] };

  mkdirSync(loginDirectory, { recursive: true, mode: 0o700 });
  const token = hasOwnKey(setup) ? '' : longLivedToken(loginDirectory);
  const env: Record<string, string> = token ? { CLAUDE_CODE_OAUTH_TOKEN: token } : {};
  if (sandbox.kind === 'none') return { env: { ...env, CLAUDE_SECURESTORAGE_CONFIG_DIR: loginDirectory }, mounts: [] };

  return { env, mounts: lendFile(loginDirectory, CREDENTIALS, home, sandbox) };
}

/** Keeps the account details of a login that a person made during the run. */
export function keepAccount({ loginDirectory, provider }: Setup, home: Home): void {
  const after = readJsonFile(join(home.directory, STATE));
  if (provider || Object.keys(after).length === 0) return;
  const path = join(loginDirectory, STATE);
  replaceJsonFile(path, { ...readJsonFile(path), ...Object.fromEntries(ACCOUNT_KEYS.map((key) => [key, after[key]])) });
}

/** A long-lived token outranks the credentials, so it would hide a newer login. */
export function retireLongLivedToken({ loginDirectory }: Setup): void {
  const path = join(loginDirectory, LONG_LIVED_TOKEN);
  if (longLivedToken(loginDirectory)) renameSync(path, `${path}.old`);
}

function settingsOf({ loginDirectory }: Setup): Fields {
  return readJsonFile(join(loginDirectory, 'settings.json'));
}

function hasOwnKey(setup: Setup): boolean {
  const env = { ...settingsEnv(setup), ...setup.env };
  return Boolean(setup.provider) || [...KEY_VARIABLES, ...CLOUD_VARIABLES].some((name) => env[name]);
}

function longLivedToken(loginDirectory: string): string {
  return readPlainFile(join(loginDirectory, LONG_LIVED_TOKEN)).trim();
}
