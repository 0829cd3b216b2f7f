// The daemon reads keys from the environment that it was started in, which need not be that of a later command.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../../config/config.ts';
import type { Store } from '../../store/store.ts';
import { digest } from '../../text/digest.ts';

interface Published {
  owner: string;
  digests: Record<string, string>;
}

/** Lets commands compare their variables with the daemon's, and gives no value away. */
export function publishEnvironment(store: Store, owner: string): void {
  const set = Object.entries(process.env).filter(([, value]) => value?.trim());
  const digests = Object.fromEntries(set.map(([name, value]) => [name, fingerprint(owner, value)]));
  writeFileSync(`${fileOf(store)}.new`, JSON.stringify({ owner, digests } satisfies Published), { mode: 0o600 });
  renameSync(`${fileOf(store)}.new`, fileOf(store));
}

/** The variables that a run reads from its owner's environment. */
export function variablesNeeded(config: Config, provider: string | undefined, given: Record<string, string>): string[] {
  const key = provider === undefined ? undefined : config.providers[provider]?.keyEnv;
  const sources = Object.values(config.grants).flatMap(({ secrets }) => Object.values(secrets));
  const granted = sources.flatMap((source) => (source.startsWith('env:') ? source.slice('env:'.length).trim() : []));
  return [...new Set(key && given[key] === undefined ? [key, ...granted] : granted)];
}

/** Sorts variables by how the daemon's value compares with ours. */
export function compareEnvironment(
  store: Store,
  owner: string,
  names: string[],
): Record<'missing' | 'different' | 'onlyThere', string[]> {
  const published = existsSync(fileOf(store)) && (JSON.parse(readFileSync(fileOf(store), 'utf8')) as Published);
  const known = published && published.owner === owner ? names : [];
  const theirs = (name: string): string | undefined => (published || undefined)?.digests[name];
  const ours = (name: string): string | undefined => process.env[name]?.trim();
  return {
    missing: known.filter((name) => ours(name) && !theirs(name)),
    different: known.filter((name) => ours(name) && theirs(name) && theirs(name) !== fingerprint(owner, ours(name))),
    onlyThere: known.filter((name) => !ours(name) && theirs(name)),
  };
}

// Short enough to be useless for guessing a value.
function fingerprint(owner: string, value = ''): string {
  return digest(owner, value.trim()).slice(0, 4);
}

function fileOf(store: Store): string {
  return join(store.directory, 'daemon.json');
}
