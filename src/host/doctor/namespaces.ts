import { realpathSync } from 'node:fs';
import { execa } from 'execa';
import { hostPath } from '../../config/host-path.ts';
import { findProgram } from '../../sandbox/programs.ts';
import { headOf } from '../../sandbox/toolchains/files.ts';

const SWITCHES = { 'kernel.unprivileged_userns_clone': 1, 'user.max_user_namespaces': 15_000 };

/** The kernel setting that keeps bubblewrap from starting, with its fix, if one does. */
export async function namespaceProblem(): Promise<string | undefined> {
  const bwrap = findProgram('bwrap', `${hostPath()}:/usr/bin:/bin`);
  const cause = bwrap && restriction(realpathSync(bwrap));
  if (!bwrap || !cause) return undefined;
  // A profile may have lifted the restriction for bwrap already.
  const trial = ['--unshare-net', '--ro-bind', '/', '/', 'true'];
  return (await execa(bwrap, trial, { reject: false, stdio: 'ignore', timeout: 10_000 })).failed ? cause : undefined;
}

function restriction(bwrap: string): string | undefined {
  const [name, value] = Object.entries(SWITCHES).find(([name]) => setting(name) === '0') ?? [];
  if (name) {
    return `User namespaces are off (${name} is 0), and bubblewrap needs them. Turn them on:
  echo ${name}=${value} | sudo tee /etc/sysctl.d/60-user-namespaces.conf && sudo sysctl --system`;
  }
  if (setting('kernel.apparmor_restrict_unprivileged_userns') !== '1') return undefined;
  return `AppArmor restricts user namespaces, as Ubuntu does since 23.10, and bubblewrap needs them. Allow it alone:
  printf '%s\\n' 'abi <abi/4.0>,' 'profile bwrap "${bwrap}" flags=(unconfined) {' '  userns,' '}' | sudo tee /etc/apparmor.d/bwrap
  sudo apparmor_parser -r /etc/apparmor.d/bwrap
Or install Podman, and use --sandbox podman.`;
}

function setting(name: string): string {
  return headOf(`/proc/sys/${name.replace('.', '/')}`).trim();
}
