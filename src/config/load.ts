import { existsSync } from 'node:fs';
import { requireToken, requireUrl } from './board-address.ts';
import type { AgentConfig, Config, Grant, Phase } from './config.ts';
import { isMap, readLayer, type Values } from './layer.ts';
import { resolveMount, resolveVolume } from './mounts.ts';
import { takeUnseen } from './notices.ts';
import { expandPath, type Paths, repositoryConfigFile, userConfigFile } from './paths.ts';
import { requireProfileName } from './profiles.ts';
import { entryFor } from './repository-entry.ts';
import { SETTINGS, type Settings } from './schema.ts';
import { readYamlFile } from './yaml-file.ts';

export interface Loaded {
  config: Config;
  notices: string[];
}

/** The settings in force. Each notice is returned once ever, so the caller must show it. */
export function loadConfig(paths: Paths, repositoryRoot?: string): Loaded {
  const { config, notices } = inspectConfig(paths, repositoryRoot);
  return { config, notices: takeUnseen(paths, notices) };
}

/** The same with every notice, and without recording any as given. */
export function inspectConfig(paths: Paths, repositoryRoot?: string): Loaded {
  const notices: string[] = [];
  const userFile = userConfigFile(paths);
  const repositoryFile = repositoryRoot && repositoryConfigFile(repositoryRoot);
  const user = readValues(userFile, notices);
  const repository = repositoryFile && repositoryFile !== userFile ? readValues(repositoryFile, notices, userFile) : {};
  const { default_agent, agents, repositories, ...settings } = SETTINGS.parse(
    [user, repository, environment()].reduce(merge),
  );
  const own = SETTINGS.parse(user).agents;

  const resolved = Object.entries(agents).map(([name, agent]) => {
    // A repository may do without its overlay, but not bring it back against the user's word.
    const overlay = agent.overlay && own[name]?.overlay !== false;
    return [name, resolveAgent({ ...agent, overlay }, paths, repositoryRoot)];
  });
  const origin = (name: string): string | undefined => (repository[name] ? repositoryFile : undefined);
  const config: Config = {
    ...settings,
    defaultAgent: default_agent,
    agents: Object.fromEntries(resolved),
    setByRepository: { setup: origin('setup'), verify: origin('verify') },
    grants: resolveGrants(
      repositoryRoot ? entryFor(repositories, repositoryRoot, userFile, notices) : undefined,
      paths,
    ),
  };
  return { config, notices };
}

function readValues(path: string, notices: string[], userFile?: string): Values {
  const file = readYamlFile(path);
  const misnamed = path.replace(/yaml$/, 'yml');
  if (!file && existsSync(misnamed)) notices.push(`${misnamed} is not read. Rename it to config.yaml.`);
  if (!file) return {};
  const { values, ignored } = readLayer(file, userFile);
  if (ignored.length > 0) notices.push(`${path}: this vp has no use for, and ignores: ${ignored.join(', ')}.`);
  return values;
}

function environment(): Values {
  const read = (name: string, check: (text: string, origin: string) => string): string | undefined => {
    const text = process.env[name]?.trim();
    return text ? check(text, name) : undefined;
  };
  return {
    board: { url: read('VP_BOARD_URL', requireUrl), token: read('VP_BOARD_TOKEN', requireToken) },
    profile: read('VP_PROFILE', requireProfileName),
  };
}

/** Maps merge; lists and scalars replace. */
function merge(lower: Values, higher: Values): Values {
  const entries = Object.entries(higher).flatMap(([key, value]) => {
    if (value === undefined) return [];
    return [[key, isMap(value) ? merge(isMap(lower[key]) ? lower[key] : {}, value) : value]];
  });
  return { ...lower, ...Object.fromEntries(entries) };
}

function resolveAgent(agent: Settings['agents'][string], paths: Paths, repository = process.cwd()): AgentConfig {
  const { command, mounts, volumes, ...rest } = agent;
  return {
    ...rest,
    command: command?.map((word) => (word.startsWith('~/') ? expandPath(word) : word)),
    mounts: [
      ...mounts.map((mount) => resolveMount(mount, paths.config)),
      ...volumes.map((volume) => resolveVolume(volume, repository)),
    ],
  };
}

function resolveGrants(own: Settings['repositories'][string] | undefined, paths: Paths): Config['grants'] {
  const grantFor = (phase: Phase): Grant => ({
    env: { ...own?.env, ...own?.[phase].env },
    mounts: [...(own?.mounts ?? []), ...(own?.[phase].mounts ?? [])].map((mount) => resolveMount(mount, paths.config)),
    secrets: { ...own?.secrets, ...own?.[phase].secrets },
  });
  return { setup: grantFor('setup'), agent: grantFor('agent'), verify: grantFor('verify') };
}
