import type { Config } from '../config/config.ts';
import { UserError } from '../errors.ts';

/** Where a run finds the provider's key, for an agent that has no variable of its own for it. */
export const KEY_VARIABLE = 'VP_PROVIDER_KEY';

export interface Provider {
  baseUrl: string;
  key?: string;
  model?: string;
}

/** The named endpoint, with its key from `given` or from this process's environment. */
export function findProvider(name: string, config: Config, given: Record<string, string>): Provider {
  const names = Object.keys(config.providers);
  const provider = names.includes(name) ? config.providers[name] : undefined;
  if (!provider) {
    const fix = names.length > 0 ? `Choose one of ${names.join(', ')}, or add` : 'Add';
    throw new UserError(`There is no provider "${name}". ${fix} providers.${name} to config.yaml.`);
  }
  const { baseUrl, keyEnv, model } = provider;
  if (!keyEnv) return { baseUrl, model };
  const key = (given[keyEnv] ?? process.env[keyEnv])?.trim();
  if (key) return { baseUrl, key, model };
  throw new UserError(`Provider "${name}" takes its key from ${keyEnv}, which is not set. Export ${keyEnv} and retry.`);
}

/** An address with no path gets the usual `/v1`. */
export function withVersion(baseUrl: string): string {
  return baseUrl.replace(/^(\w+:\/\/[^/]+)\/?$/, '$1/v1');
}

/** The ports of those URLs that point at this machine. */
export function loopbackPorts(urls: (string | undefined)[]): number[] {
  const ports = urls
    .flatMap((text = '') => (URL.canParse(text) ? [new URL(text)] : []))
    .filter(({ hostname }) => ['localhost', '127.0.0.1'].includes(hostname))
    .map(({ port, protocol }) => Number(port || (protocol === 'https:' ? 443 : 80)));
  return [...new Set(ports)];
}
