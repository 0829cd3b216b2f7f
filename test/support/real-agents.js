// The real Claude Code and Codex, as test/agent-clis installs them, talking to the scripted model.
import { readdirSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { startMock } from './mock-model.js';
import { PROJECT_ROOT } from './scratch.js';

export const MOCK_KEY = 'dummy-key-for-the-mock';

const MODULES = join(PROJECT_ROOT, 'test/agent-clis/node_modules');

const NO_RETRIES = { CLAUDE_CODE_MAX_RETRIES: '0', CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' };
const QUIET_CODEX = 'analytics.enabled = false\nfeatures = { plugins = false, apps = false }\n';

/** Whether this process has a network of its own, with only loopback. The real programs never run otherwise. */
export function isLoopbackOnly() {
  return Object.keys(networkInterfaces()).join() === 'lo';
}

/**
 * Starts the scripted model, and sets `machine` up for the agent. Then:
 *
 *     machine.configure({ ...real.config, ...more });
 *     await machine.vp(['board', 'work', ...real.flags], { env: real.env });
 *
 * `script` goes to the model, and `settings` (an `image`, say) into the agent's config. The programs are mounted, so
 * they work in bubblewrap and in any image with glibc and bash. Failures are not retried.
 */
export async function realAgent(machine, name, { script, settings } = {}) {
  if (!isLoopbackOnly()) throw new Error('The real agents run only in a loopback-only network. Use `npm test`.');
  const mock = await startMock(script);
  onTestFinished(mock.close);
  if (name === 'codex') {
    const provider = 'model_providers.vp = { name = "vp", request_max_retries = 0, stream_max_retries = 0 }\n';
    machine.write(join(machine.configDir, 'agents/codex/.codex/config.toml'), QUIET_CODEX + provider);
  }
  const agent = {
    command: [programOf(name)],
    ...settings,
    env: { ...(name === 'claude' && NO_RETRIES), ...settings?.env },
    mounts: [`${MODULES}:ro`, ...(settings?.mounts ?? [])],
  };
  return {
    mock,
    config: { agents: { [name]: agent }, providers: { mock: { baseUrl: mock.url, keyEnv: 'MOCK_KEY' } } },
    flags: ['--agent', name, '--provider', 'mock'],
    env: { MOCK_KEY },
  };
}

/** The native binaries, which need no Node. */
export function programOf(name) {
  if (name === 'claude') return join(MODULES, `@anthropic-ai/claude-code-linux-${process.arch}/claude`);
  const vendor = join(MODULES, `@openai/codex-linux-${process.arch}/vendor`);
  return join(vendor, readdirSync(vendor)[0], 'bin/codex');
}
