import { readFileSync } from 'node:fs';
import { codeOf, UserError } from '../errors.ts';
import type { Grant, Mount, Phase } from './config.ts';
import { expandPath } from './paths.ts';

export interface Granted {
  /** With the secrets. */
  env: Record<string, string>;
  mounts: Mount[];
}

/** What the user's config gives one phase of work in a repository, with its secrets looked up now. */
export function granted(grants: Record<Phase, Grant>, phase: Phase): Granted {
  const { env, mounts, secrets } = grants[phase];
  const values = Object.entries(secrets).map(([name, source]) => [name, readSecret(name, source)]);
  return { env: { ...env, ...Object.fromEntries(values) }, mounts };
}

export function grantedSecrets(grants: Grant[]): string[] {
  return grants.flatMap(({ secrets }) => Object.entries(secrets).map(([name, source]) => readSecret(name, source)));
}

function readSecret(name: string, source: string): string {
  const place = source.slice(source.indexOf(':') + 1).trim();
  try {
    const value = (source.startsWith('env:') ? process.env[place] : readFileSync(expandPath(place), 'utf8'))?.trim();
    if (value) return value;
  } catch (error) {
    throw new UserError(`The secret ${name} is to come from ${place}, which cannot be read (${codeOf(error)}).`);
  }
  throw new UserError(`The secret ${name} is to come from ${source}, which is not set or is empty. Set it.`);
}
