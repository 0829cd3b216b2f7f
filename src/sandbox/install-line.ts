import { findProgram } from './programs.ts';

const INSTALLERS = {
  'apt-get': 'apt-get install',
  dnf: 'dnf install',
  pacman: 'pacman -S',
  zypper: 'zypper install',
  apk: 'apk add',
};

/** The command that installs these packages, as Debian names them, on this system. */
export function installLine(...packages: string[]): string {
  if (process.platform === 'darwin') return 'brew install podman && podman machine init --now';
  const [manager, install] = Object.entries(INSTALLERS).find(([name]) => findProgram(name, '/usr/bin:/sbin')) ?? [
    'apt-get',
    'apt-get install',
  ];
  const names = packages.map((name) => (manager === 'apt-get' ? name : name.replace('docker.io', 'docker')));
  return `${process.getuid?.() === 0 ? '' : 'sudo '}${install} ${names.join(' ')}`;
}
