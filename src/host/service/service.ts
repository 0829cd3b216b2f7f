import { join } from 'node:path';
import { defaultPaths, type Paths } from '../../config/paths.ts';
import { digest } from '../../text/digest.ts';

/** A program that something other than a terminal starts. Every path in it is absolute. */
export interface Service {
  name: string;
  description: string;
  command: string[];
  directory: string;
  env: Record<string, string>;
  /** Where output goes when the manager keeps none. */
  log: string;
}

/** systemd or launchd, for the current user. */
export interface Manager {
  name: 'systemd' | 'launchd';
  folder(): string;
  fileName(service: string): string;
  render(service: Service): string;
  /** Starts it anew from its file, and at every login from now on. */
  start(service: string, file: string): Promise<void>;
  stop(service: string): Promise<void>;
  isRunning(service: string): Promise<boolean>;
  /** The command that shows its output. */
  logCommand(service: Pick<Service, 'name' | 'log'>): string;
  /** What it still takes to run after a reboot, if anything. */
  rebootAdvice(): string | undefined;
}

export const SERVICE_NAME = /vp-(daemon|worker)(-[a-z0-9]+)*/;

/** Each state folder has a daemon of its own. */
export function daemonName({ state }: Paths): string {
  return state === defaultPaths().state ? 'vp-daemon' : `vp-daemon-${digest(state).slice(0, 6)}`;
}

export function logOf({ state }: Paths, service: string): string {
  return join(state, `${service}.log`);
}

/** `label` is for people to read; `identity` tells two workers with one label apart. */
export function workerName(label: string, identity: unknown): string {
  const words =
    label
      .toLowerCase()
      .slice(0, 60)
      .match(/[a-z0-9]+/g) ?? [];
  return ['vp-worker', ...words, digest(identity).slice(0, 6)].join('-');
}
