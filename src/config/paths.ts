import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';

export interface Paths {
  /** config.yaml, allowed directories, logins and profile locks. */
  config: string;
  /** The store, transcripts and caches. */
  state: string;
}

export function findPaths(): Paths {
  const defaults = defaultPaths();
  return {
    config: expandPath(process.env.VP_CONFIG_DIR || defaults.config),
    state: expandPath(process.env.VP_STATE_DIR || defaults.state),
  };
}

export function defaultPaths(): Paths {
  const platform = envPaths('vibepod', { suffix: '' });
  // On macOS the Python tool keeps its config in Application Support, which env-paths calls `data`.
  return process.platform === 'darwin'
    ? { config: platform.data, state: `${platform.data}-state` }
    : { config: platform.config, state: platform.log };
}

/** An absolute path for one that may start with `~` or be relative to `from`. */
export function expandPath(path: string, from: string = process.cwd()): string {
  return resolve(from, path.replace(/^~(?=\/|$)/, homedir()));
}

export function userConfigFile(paths: Paths): string {
  return join(paths.config, 'config.yaml');
}

export function repositoryConfigFile(repositoryRoot: string): string {
  return join(repositoryRoot, '.vibepod/config.yaml');
}
