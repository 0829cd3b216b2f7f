import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Config, Mount } from '../../config/config.ts';
import { type Account, groupOf, passwdOf } from '../account.ts';
import type { Plan } from '../plan.ts';
import type { Engine } from './engine.ts';
import type { Traits } from './traits.ts';

export const OWNER_LABEL = 'vp.owner';
export const HOME = '/home/vp';

/** What all containers of one sandbox have in common. */
export interface Yard {
  engine: Engine;
  traits: Traits;
  /** The image's id, so that a tag which moves changes nothing under a running worker. */
  image: string;
  limits: Config['limits'];
  stateDirectory: string;
  account: Account;
}

/** Marks the containers of one state folder, the only one that can tell whether their owners live. */
export function stateLabel(stateDirectory: string): string {
  return `vp.state=${digestOf(stateDirectory)}`;
}

/** The arguments of `run` that every container of ours gets. */
export function confinement(yard: Yard, owner: string): string[] {
  const { engine, traits, account, stateDirectory } = yard;
  return [
    ...['--rm', '--interactive', '--pull=never', '--log-driver=none', '--no-healthcheck'],
    ...['--label', stateLabel(stateDirectory), '--label', `${OWNER_LABEL}=${owner}`],
    ...[`--user=${account.uid}:${account.gid}`, '--cap-drop=ALL', '--security-opt=no-new-privileges'],
    // The alternative under SELinux is to relabel the user's own files, which would outlast the run.
    '--security-opt=label=disable',
    ...(engine.kind === 'docker' ? ['--userns=host'] : [detachKeys(yard), '--http-proxy=false']),
    ...(engine.kind === 'podman' && traits.rootless ? ['--userns=keep-id'] : []),
  ];
}

/** Only a local Podman can turn detaching off, and the default keys would swallow Ctrl+P. */
export function detachKeys({ engine, traits }: Yard): string {
  return `--detach-keys=${engine.kind === 'podman' && !traits.virtual ? '' : 'ctrl-^,ctrl-^,ctrl-^'}`;
}

export function runArguments(yard: Yard, plan: Plan, owner: string): string[] {
  const { engine, traits, limits, account } = yard;
  const network = plan.network ?? (engine.kind === 'podman' ? 'private' : 'default');
  const empty = join(yard.stateDirectory, 'containers', 'empty');
  mkdirSync(empty, { recursive: true });
  const own = [
    { source: madeFile(dirname(empty), passwdOf(account)), target: '/etc/passwd', writable: false },
    { source: madeFile(dirname(empty), groupOf(account)), target: '/etc/group', writable: false },
    ...plan.covered.map((target) => ({ source: empty, target, writable: false })),
  ];
  return [
    ...confinement(yard, owner),
    ...(traits.limitsMemory ? [`--memory=${limits.memory}`] : []),
    ...(traits.limitsProcesses ? [`--pids-limit=${limits.processes}`] : []),
    `--network=${network}`,
    plan.home ? mountArgument({ source: plan.home, target: HOME, writable: true }) : `--tmpfs=${HOME}:exec,mode=1777`,
    ...[...plan.mounts, ...own].map(mountArgument),
    `--workdir=${plan.workingDirectory}`,
    // The image's entrypoint may need root, and may split our arguments again.
    '--entrypoint=/bin/sh',
    yard.image,
  ];
}

// The value is a line of CSV, so a quoted path may hold commas and colons.
export function mountArgument({ source, target, writable }: Mount): string {
  const fields = [`source=${source}`, `target=${target}`].map((field) => `"${field.replaceAll('"', '""')}"`);
  return `--mount=type=bind,${fields.join(',')}${writable ? '' : ',readonly'}`;
}

function madeFile(folder: string, content: string): string {
  const file = join(folder, digestOf(content));
  if (existsSync(file)) return file;
  writeFileSync(`${file}.${process.pid}`, content);
  renameSync(`${file}.${process.pid}`, file);
  return file;
}

function digestOf(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}
