// The real agent programs, as test/agent-clis installs them, talking to the scripted model.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, onTestFinished } from 'vitest';
import { startMock } from './mock-model.js';
import { loopbackOnly } from './sandboxes.js';
import { PROJECT_ROOT } from './scratch.js';

export const MOCK_KEY = 'dummy-key-for-the-mock';

export const CLAUDE_LOGIN = {
  claudeAiOauth: {
    accessToken: 'dummy-access',
    refreshToken: 'dummy-refresh',
    expiresAt: 4e12,
    scopes: ['user:inference'],
  },
};

const MODULES = join(PROJECT_ROOT, 'test/agent-clis/node_modules');
/** Where npm puts the programs for PATH. */
export const NPM_BIN = join(MODULES, '.bin');

const QUICK = {
  claude: { env: { CLAUDE_CODE_MAX_RETRIES: '0', CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' } },
  // Without a model, it first asks one which to use.
  gemini: { model: 'scripted' },
  opencode: { model: 'scripted', env: { OPENCODE_DISABLE_MODELS_FETCH: '1' } },
};
export const QUIET_GEMINI = { general: { maxAttempts: 1 }, privacy: { usageStatisticsEnabled: false } };
const QUIET_CODEX = 'analytics.enabled = false\nfeatures = { plugins = false, apps = false }\n';

let context;
beforeEach((current) => {
  context = current;
});

/**
 * Starts the scripted model, and sets `machine` up for the agent. Then:
 *
 *     machine.configure({ ...real.config, ...more });
 *     await machine.vp(['board', 'work', ...real.flags], { env: real.env });
 *
 * `script` goes to the model, and `settings` (an `image`, say) into the agent's config. The programs are mounted, so
 * they work in bubblewrap and in any image with glibc and bash. Failures are not retried. Outside a
 * network with only loopback, this skips the test, or fails it in CI.
 */
export async function realAgent(machine, name, options) {
  return { ...(await realAgents(machine, [name], options)), flags: ['--agent', name, '--provider', 'mock'] };
}

/** Several agents that share one scripted model, as the provider `mock`. */
export async function realAgents(machine, names, { script, settings } = {}) {
  loopbackOnly(context);
  const mock = await startMock({ errorHeaders: names.includes('opencode') ? { 'retry-after-ms': 1 } : {}, ...script });
  onTestFinished(mock.close);
  const agents = Object.fromEntries(names.map((name) => [name, setUp(machine, name, settings)]));
  return {
    mock,
    config: { agents, providers: { mock: { baseUrl: mock.url, keyEnv: 'MOCK_KEY' } } },
    env: { MOCK_KEY },
  };
}

function setUp(machine, name, settings) {
  if (name === 'codex') {
    const provider = 'model_providers.vp = { name = "vp", request_max_retries = 0, stream_max_retries = 0 }\n';
    machine.write(join(machine.configDir, 'agents/codex/.codex/config.toml'), QUIET_CODEX + provider);
  }
  if (name === 'gemini')
    machine.write(join(machine.configDir, 'agents/gemini/.gemini/settings.json'), JSON.stringify(QUIET_GEMINI));
  return {
    command: [programOf(name)],
    ...QUICK[name],
    ...settings,
    env: { ...QUICK[name]?.env, ...settings?.env },
    mounts: [`${MODULES}:ro`, ...(settings?.mounts ?? [])],
  };
}

/** The native binaries, which need no Node. Gemini CLI has none. */
export function programOf(name) {
  if (name === 'gemini') return join(NPM_BIN, name);
  if (name === 'opencode') return join(MODULES, `opencode-linux-${process.arch}/bin/opencode`);
  if (name === 'claude') return join(MODULES, `@anthropic-ai/claude-code-linux-${process.arch}/claude`);
  const vendor = join(MODULES, `@openai/codex-linux-${process.arch}/vendor`);
  return join(vendor, readdirSync(vendor)[0], 'bin/codex');
}
