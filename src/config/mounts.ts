import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { UserError } from '../errors.ts';
import type { Mount } from './config.ts';
import { expandPath } from './paths.ts';

export interface WrittenMount {
  source: string;
  target?: string;
  writable: boolean;
}

export const MOUNT_FIX =
  'Write SOURCE[:TARGET][:ro], such as ~/data:/data:ro. SOURCE is a host path that starts with /, ~/ or ./ ' +
  '(named volumes are not supported), and TARGET starts with /.';

// Docker's hints for SELinux and Docker Desktop say nothing about what is mounted.
const OPTION = /^(ro|rw|z|cached|delegated|consistent)$/i;

/** Docker's volume syntax, where the target may be left out. */
export function readMount(text: string): WrittenMount | undefined {
  const [source = '', ...rest] = text.split(':').map((part) => part.trim());
  const target = /^(\/|~\/)/.test(rest[0] ?? '') ? rest.shift() : undefined;
  const options = rest.flatMap((part) => part.split(',')).map((option) => option.trim().toLowerCase());
  const isPath = /^(\/|\.|~(\/|$))/.test(source);
  if (!isPath || rest.length > 1 || !options.every((option) => OPTION.test(option))) return undefined;
  return { source, target, writable: !options.includes('ro') };
}

export function resolveMount({ source, target, writable }: WrittenMount, from: string): Mount {
  return { source: expandPath(source, from), target: expandPath(target ?? source, from), writable };
}

/** As in the Python tool, a volume is relative to the repository, which must not steer it elsewhere with a link. */
export function resolveVolume(volume: WrittenMount, repository: string): Mount {
  const mount = resolveMount(volume, repository);
  if (!volume.source.startsWith('.') || !existsSync(mount.source)) return mount;
  const real = realpathSync(mount.source);
  if (real === resolve(realpathSync(repository), volume.source)) return mount;
  throw new UserError(
    `The volume "${volume.source}" leads through a link in ${repository} to ${real}. ` +
      'If you mean to mount that, write its full path in your config.',
  );
}
