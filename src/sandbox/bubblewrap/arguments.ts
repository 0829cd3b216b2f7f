import { existsSync } from 'node:fs';
import { type Account, groupOf, passwdOf } from '../account.ts';
import type { Plan } from '../plan.ts';
import { realPathOf } from '../toolchains/files.ts';
import { withHome } from './home.ts';
import type { HostView } from './host-view.ts';
import { resolverOf } from './network.ts';

export const STATUS_FD = 4;

// Root may write these without any capability, and bwrap leaves them writable.
const KERNEL_SETTINGS = ['/proc/sys', '/proc/sysrq-trigger'];

/** A file that bwrap reads from a descriptor and shows in place of the host's. */
export interface MadeFile {
  descriptor: number;
  path: string;
  content: string;
}

export function madeFiles(plan: Plan, account: Account): MadeFile[] {
  const contents = {
    '/etc/passwd': passwdOf(account),
    '/etc/group': groupOf(account),
    ...(plan.network === 'none' ? {} : { '/etc/resolv.conf': resolverOf(plan) }),
  };
  // Binding over a link is refused, and one into /run would dangle, so each file goes where its link leads.
  return Object.entries(contents)
    .filter(([path]) => existsSync(path))
    .map(([path, content], index) => ({ descriptor: STATUS_FD + 1 + index, path: realPathOf(path) ?? path, content }));
}

export function bwrapArguments(plan: Plan, view: HostView, files: MadeFile[]): string[] {
  return [
    ...['--unshare-pid', '--unshare-ipc', '--unshare-uts', '--unshare-cgroup-try'],
    ...(plan.network === 'host' ? [] : ['--unshare-net']),
    // With a pid 1 of its own, bwrap would exit before the run's processes are dead.
    ...['--as-pid-1', '--die-with-parent', '--new-session', '--cap-drop', 'ALL', '--json-status-fd', `${STATUS_FD}`],
    ...(plan.home ? withHome(view, plan.home, plan.mounts) : view.mounts).flat(),
    ...files.flatMap(({ descriptor, path }) => ['--ro-bind-data', `${descriptor}`, path]),
    ...['--proc', '/proc', '--dev', '/dev'],
    ...(process.getuid?.() === 0 ? KERNEL_SETTINGS.flatMap((path) => ['--ro-bind-try', path, path]) : []),
    ...plan.mounts.flatMap(({ source, target, writable }) => [writable ? '--bind' : '--ro-bind', source, target]),
    ...plan.covered.flatMap((path) => ['--tmpfs', path]),
    ...['--chdir', plan.workingDirectory],
  ];
}
