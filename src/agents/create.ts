import { createHash } from 'node:crypto';
import type { AgentConfig, Config } from '../config/config.ts';
import type { Paths } from '../config/paths.ts';
import { loginDirectory } from '../config/profiles.ts';
import type { Store } from '../store/store.ts';
import { abilitiesOf, requireAbility, requireEffort } from './abilities.ts';
import type { Agent, Invocation } from './agent.ts';
import type { Backend, Setup } from './backend.ts';
import { claude } from './claude/claude.ts';
import { codex } from './codex/codex.ts';
import { custom } from './custom.ts';
import { noticeFailedStart } from './failed-start.ts';
import { withForkedHistory } from './fork.ts';
import { gemini } from './gemini/gemini.ts';
import { noticeFailedInit, withInit } from './init.ts';
import { withoutModelKeys } from './model-keys.ts';
import { refuseNearMisses } from './names.ts';
import { opencode } from './opencode/opencode.ts';
import { findAgent } from './presets/choose.ts';
import { findProvider, loopbackPorts } from './provider.ts';
import { secretValues } from './secrets.ts';
import { stub } from './stub/stub.ts';

export interface AgentRequest {
  /** A backend, or with `store` a named agent, whose settings the ones below outrank. */
  name: string;
  store?: Store;
  config: Config;
  paths: Paths;
  profile: string;
  provider?: string;
  model?: string;
  reasoningEffort?: string;
  systemPrompt?: string;
  ikwid: boolean;
  /** From `-e`. */
  env: Record<string, string>;
}

const BACKENDS = new Map<string, (setup: Setup) => Backend>([
  ['claude', claude],
  ['codex', codex],
  ['gemini', gemini],
  ['opencode', opencode],
  ['stub', stub],
]);
const NO_SETTINGS: AgentConfig = { overlay: true, env: {}, mounts: [], init: [] };

export function createAgent(request: AgentRequest): Agent {
  const { config, paths, profile } = request;
  refuseNearMisses(config);
  const { backend: name, preset } = findAgent(request.store, config, request.name);
  const reasoningEffort = request.reasoningEffort ?? preset?.reasoningEffort ?? undefined;
  const systemPrompt = request.systemPrompt ?? preset?.systemPrompt;
  requireEffort(name, reasoningEffort);
  const settings = config.agents[name] ?? NO_SETTINGS;
  const provider = request.provider === undefined ? undefined : findProvider(request.provider, config, request.env);
  const env = { ...settings.env, ...request.env };
  const backend = (BACKENDS.get(name) ?? custom)({
    name,
    command: settings.command,
    profile,
    loginDirectory: loginDirectory(paths, profile, name),
    env,
    provider,
    model: request.model ?? preset?.model ?? provider?.model ?? settings.model,
    reasoningEffort,
    ikwid: request.ikwid,
  });
  const { logIn } = backend;

  function secrets(): string[] {
    const all = [...(backend.tokens?.() ?? []), provider?.key ?? '', ...secretValues(env)];
    return [...new Set(all)].filter(Boolean);
  }

  function complete(own: Invocation, init: string[] = settings.init): Invocation {
    return withInit(init, {
      ...own,
      env: { ...env, ...own.env },
      mounts: [...settings.mounts, ...own.mounts],
      hostPorts: loopbackPorts([
        provider?.baseUrl,
        env.ANTHROPIC_BASE_URL,
        env.OPENAI_BASE_URL,
        env.GOOGLE_GEMINI_BASE_URL,
      ]),
    });
  }

  return {
    name,
    preset: preset?.name,
    can: abilitiesOf(name),
    program: backend.program,
    defaultImage: backend.defaultImage,
    reports: backend.reports,
    shared: { env: withoutModelKeys(env, config.providers), mounts: settings.mounts },
    secrets,
    missingLogin: () => backend.missingLogin?.(),
    loginStamp: () => createHash('sha256').update(secrets().join('\0')).digest('hex').slice(0, 16),
    async turn(turn, sandbox) {
      if (turn.forkFrom) requireAbility(name, 'fork');
      if (turn.person?.permit) requireAbility(name, 'permit');
      const briefing = [systemPrompt, turn.briefing].filter(Boolean).join('\n\n') || undefined;
      const over = new AbortController();
      const own = await backend.turn({ ...turn, briefing, signal: over.signal }, sandbox);
      return {
        ...complete(withForkedHistory(turn, sandbox, own)),
        converse: noticeFailedStart(name, noticeFailedInit(settings.init, own.converse)),
        cleanUp() {
          over.abort();
          return own.cleanUp();
        },
      };
    },
    interactive: async (session, sandbox) => complete(await backend.interactive(session, sandbox)),
    // `init` prepares a project, and a login has none.
    logIn: logIn && (async (place, sandbox) => complete(await logIn(place, sandbox), [])),
  };
}
