import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import type { Config, Mount } from '../config/config.ts';
import type { Paths } from '../config/paths.ts';
import { hostEnvironment } from './host-environment.ts';
import { depthOf, isWithin } from './paths.ts';
import { type Launch, SandboxError, WORKSPACE } from './sandbox.ts';

/** A launch, or a probe of the sandbox itself, which has no workspace. */
export type Job = Omit<Launch, 'workspace'> & { workspace?: string };

/** What a confined run is given, whichever sandbox gives it. */
export interface Plan {
  env: Record<string, string>;
  /** Parents before children. */
  mounts: Mount[];
  /** Where one of the mounts would show vp's own folders. */
  covered: string[];
  workingDirectory: string;
  home: string | undefined;
  /** `none`, `host`, a container network's name, or absent for the private one. */
  network: string | undefined;
  /** The ports to relay from this machine's loopback. */
  ports: number[];
}

const TERMINAL = /^(TERM|COLORTERM|TERM_PROGRAM|TERM_PROGRAM_VERSION|LANG|LC_ALL|TZ)$/;
export const PROXY = /^(https?|all|no)_proxy$/i;
export const CERTIFICATES =
  /^(SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL|AWS)_CA_BUNDLE|(GIT_SSL|CARGO_HTTP)_CAINFO|PIP_CERT)$/;

/** Reads this process's environment once, and returns the function that plans each run. */
export function planner(config: Config, paths: Paths): (job: Job) => Plan {
  const host = Object.entries(hostEnvironment(config));
  const named = (pattern: RegExp): [string, string][] => host.filter(([name]) => pattern.test(name));
  return (job) => {
    const network = job.offline ? 'none' : config.network;
    const online = network !== 'none';
    const proxies = online ? named(PROXY) : [];
    const certificates = (online ? named(CERTIFICATES) : [])
      .filter(([, file]) => isAbsolute(file) && existsSync(file))
      .map(([name, source]) => ({ name, source, target: certificatePlace(source), writable: false }));
    const workspace = job.workspace ? [{ source: job.workspace, target: WORKSPACE, writable: true }] : [];
    const mounts = lastPerTarget([...workspace, ...certificates, ...job.mounts]);
    const ports = [...config.hostPorts, ...(job.hostPorts ?? []), ...proxies.flatMap(loopbackPortOf)];
    return {
      env: {
        ...Object.fromEntries([...named(TERMINAL), ...proxies]),
        ...Object.fromEntries(certificates.map(({ name, target }) => [name, target])),
        IS_SANDBOX: '1',
        ...job.env,
      },
      mounts,
      covered: mounts.flatMap((mount) => ownFoldersIn(mount, paths)),
      workingDirectory: job.workspace ? WORKSPACE : '/',
      home: job.home,
      network,
      ports: job.offline || network === 'host' ? [] : [...new Set(ports)],
    };
  };
}

// One place per file, since several variables often name the same bundle and each mount slows a start.
function certificatePlace(source: string): string {
  return `/run/vp-certificates/${source.replaceAll('/', '_')}`;
}

function lastPerTarget(mounts: Mount[]): Mount[] {
  const unique = new Map(mounts.map((mount) => [mount.target, mount]));
  return [...unique.values()].sort((a, b) => depthOf(a.target) - depthOf(b.target));
}

function ownFoldersIn({ source, target }: Mount, paths: Paths): string[] {
  if (!existsSync(source)) {
    throw new SandboxError(`Cannot mount ${source} at ${target}: it does not exist. Create it, or remove the mount.`);
  }
  const shown = realpathSync.native(source);
  return [...new Set([paths.config, paths.state])]
    .filter((folder) => existsSync(folder))
    .map((folder) => realpathSync.native(folder))
    .filter((folder) => folder !== shown && isWithin(folder, shown))
    .map((folder) => join(target, relative(shown, folder)));
}

function loopbackPortOf([name, value]: [string, string]): number[] {
  const address = value.includes('://') ? value : `http://${value}`;
  if (/^no_/i.test(name) || !URL.canParse(address)) return [];
  const { hostname, port, protocol } = new URL(address);
  if (!['localhost', '127.0.0.1', '[::1]'].includes(hostname)) return [];
  return [Number(port) || ({ 'http:': 80, 'https:': 443 }[protocol] ?? 1080)];
}
