import { createHash } from 'node:crypto';
import type { AgentConfig, Config } from '../config/config.ts';
import type { Paths } from '../config/paths.ts';
import { loginDirectory } from '../config/profiles.ts';
import { suggestKey } from '../config/spelling.ts';
import { UserError } from '../errors.ts';
import type { Agent, Invocation } from './agent.ts';
import type { Backend, Setup } from './backend.ts';
import { claude } from './claude/claude.ts';
import { codex } from './codex/codex.ts';
import { custom } from './custom.ts';
import { noticeFailedStart } from './failed-start.ts';
import { gemini } from './gemini/gemini.ts';
import { noticeFailedInit, withInit } from './init.ts';
import { withoutModelKeys } from './model-keys.ts';
import { opencode } from './opencode/opencode.ts';
import { findProvider, loopbackPorts } from './provider.ts';
import { secretValues } from './secrets.ts';
import { stub } from './stub.ts';

export interface AgentRequest {
  name: string;
  config: Config;
  paths: Paths;
  profile: string;
  provider?: string;
  model?: string;
  ikwid: boolean;
  /** From `-e`. */
  env: Record<string, string>;
}

const BUILT_IN = new Map<string, (setup: Setup) => Backend>([
  ['claude', claude],
  ['codex', codex],
  ['gemini', gemini],
  ['opencode', opencode],
  ['stub', stub],
]);
const ALIASES = new Map([
  ['c', 'claude'],
  ['x', 'codex'],
  ['g', 'gemini'],
  ['o', 'opencode'],
]);
const NO_SETTINGS: AgentConfig = { overlay: true, env: {}, mounts: [], init: [] };

export function createAgent(request: AgentRequest): Agent {
  const { config, paths, profile } = request;
  refuseNearMisses(config);
  const name = resolveName(request.name, config);
  const settings = config.agents[name] ?? NO_SETTINGS;
  const provider = request.provider === undefined ? undefined : findProvider(request.provider, config, request.env);
  const env = { ...settings.env, ...request.env };
  const backend = (BUILT_IN.get(name) ?? custom)({
    name,
    command: settings.command,
    profile,
    loginDirectory: loginDirectory(paths, profile, name),
    env,
    provider,
    model: request.model ?? provider?.model ?? settings.model,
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
    program: backend.program,
    defaultImage: backend.defaultImage,
    reports: backend.reports,
    shared: { env: withoutModelKeys(env, config.providers), mounts: settings.mounts },
    secrets,
    missingLogin: () => backend.missingLogin?.(),
    loginStamp: () => createHash('sha256').update(secrets().join('\0')).digest('hex').slice(0, 16),
    async turn(turn, sandbox) {
      const own = await backend.turn(turn, sandbox);
      return { ...complete(own), converse: noticeFailedStart(name, noticeFailedInit(settings.init, own.converse)) };
    },
    interactive: async (session, sandbox) => complete(await backend.interactive(session, sandbox)),
    // `init` prepares a project, and a login has none.
    logIn: logIn && (async (place, sandbox) => complete(await logIn(place, sandbox), [])),
  };
}

/** An entry that is neither built in nor has a command is unused. That is right only for the Python tool's other agents. */
function refuseNearMisses({ agents }: Config): void {
  for (const [name, { command }] of Object.entries(agents)) {
    if (command || BUILT_IN.has(name)) continue;
    const suggestion = suggestKey(ALIASES.get(name) ?? name, [...BUILT_IN.keys()]);
    if (suggestion) {
      throw new UserError(`agents.${name} in config.yaml is not a built-in agent, and has no command. ${suggestion}`);
    }
  }
}

function resolveName(given: string, config: Config): string {
  const defined = Object.keys(config.agents).filter((name) => config.agents[name]?.command);
  const names = [...new Set([...BUILT_IN.keys(), ...defined])];
  const lower = given.toLowerCase();
  const name = [given, lower, ALIASES.get(lower)].find((candidate) => candidate && names.includes(candidate));
  if (name) return name;
  throw new UserError(
    `There is no agent "${given}". Choose one of ${names.join(', ')}, or set agents.${given}.command in config.yaml.`,
  );
}
