import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import type { Config } from '../../config/config.ts';
import type { Paths } from '../../config/paths.ts';
import { CERTIFICATES, PROXY } from '../../sandbox/plan.ts';
import { foldersOf } from '../../sandbox/programs.ts';
import { TOOLCHAIN_VARIABLE } from '../../sandbox/toolchains/shell-settings.ts';

const SETTING =
  /^(VP_(PROFILE|BOARD_URL)|XDG_(CONFIG|STATE)_HOME|LANG|TZ|GITHUB_API_URL|DOCKER_(HOST|CONTEXT)|CONTAINER_HOST|CONTAINERS_(STORAGE_)?CONF)$/;
const TOKENS = ['VP_BOARD_TOKEN', 'GITHUB_TOKEN', 'GH_TOKEN'];
const PASSWORD_IN_URL = /:[^/]*@|^https?:\/\/[^/]*@/;

export interface Environment {
  /** What a service takes over from this shell. */
  env: Record<string, string>;
  /** The variables of this shell that vp uses, and that may not be written down. */
  secrets: Record<string, string>;
}

export function environmentFor(paths: Paths, config: Config): Environment {
  const sources = Object.values(config.grants).flatMap(({ secrets }) => Object.values(secrets));
  const named = [
    ...TOKENS,
    ...Object.values(config.providers).map(({ keyEnv }) => keyEnv),
    ...sources.map((source) => /^env: ?(.*)/.exec(source)?.[1]),
  ];
  const shell = Object.entries(process.env as Record<string, string>).filter(([, value]) => value);
  const wanted = shell.filter(([name]) =>
    [SETTING, PROXY, CERTIFICATES, TOOLCHAIN_VARIABLE].some((kind) => kind.test(name)),
  );
  const secrets = Object.fromEntries([
    ...shell.filter(([name]) => named.includes(name)),
    ...wanted.filter(([, value]) => PASSWORD_IN_URL.test(value)),
  ]);
  const env = {
    PATH:
      foldersOf(process.env.PATH ?? '')
        .filter(existsSync)
        .join(':') || '/usr/bin:/bin',
    ...(process.env.VP_CONFIG_DIR && { VP_CONFIG_DIR: paths.config }),
    ...(process.env.VP_STATE_DIR && { VP_STATE_DIR: paths.state }),
    ...Object.fromEntries(wanted.filter(([name]) => !secrets[name])),
  };
  return { env, secrets };
}

/** The user's own file of variables, which Node reads for every service. */
export function envFileOf(paths: Paths): string {
  return join(paths.config, 'service.env');
}

/** Makes the file if it is missing, since Node would not start without it. */
export function openEnvFile(paths: Paths): Record<string, string> {
  const file = envFileOf(paths);
  if (!existsSync(file)) {
    mkdirSync(paths.config, { recursive: true, mode: 0o700 });
    const header =
      "# Secrets for vp's services and cron lines, one a line, as NAME=value. They need this file to exist.\n";
    writeFileSync(file, header, { mode: 0o600 });
  }
  return parseEnv(readFileSync(file, 'utf8')) as Record<string, string>;
}
