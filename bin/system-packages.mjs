import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline/promises';

// Each program with its packages: under `apt-get`'s names, unless another installer's are given.
export const SANDBOX_PROGRAMS = {
  bwrap: { 'apt-get': 'bubblewrap' },
  slirp4netns: { 'apt-get': 'slirp4netns' },
};

export const TEST_PROGRAMS = {
  ...SANDBOX_PROGRAMS,
  podman: { 'apt-get': 'podman runc uidmap fuse-overlayfs', dnf: 'podman runc', pacman: 'podman runc' },
  dockerd: { 'apt-get': 'docker.io', dnf: 'moby-engine', pacman: 'docker' },
  chromium: { 'apt-get': 'chromium' },
  ip: { 'apt-get': 'iproute2', dnf: 'iproute' },
};

const INSTALLERS = {
  'apt-get': ['apt-get update', 'apt-get install -y --no-install-recommends'],
  dnf: ['dnf install -y'],
  pacman: ['pacman -S --needed --noconfirm'],
};

/** Installs as root or with consent, and otherwise prints how. The caller goes on either way. */
export async function installMissing(programs) {
  const missing = Object.keys(programs).filter((program) => !isInstalled(program));
  if (missing.length === 0) return;
  const installer = Object.keys(INSTALLERS).find(isInstalled);
  console.error(`Missing for the sandbox: ${missing.join(', ')}.`);
  if (!installer) return console.error("Install these from your system's packages; bubblewrap needs Linux.");

  const isRoot = process.getuid() === 0;
  const packages = missing.map((program) => programs[program][installer] ?? programs[program]['apt-get']);
  const steps = INSTALLERS[installer].map((step) => (isRoot ? step : `sudo ${step}`));
  const line = `${steps.join(' && ')} ${packages.join(' ')}`;
  if (isRoot || (await consents(line))) {
    const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
    if (spawnSync(line, { shell: true, stdio: 'inherit', env }).status === 0) return;
  }
  console.error(`Going on without. To install, run:\n  ${line}`);
}

function isInstalled(program) {
  // An ordinary user's PATH often lacks the sbin folders.
  const folders = [...process.env.PATH.split(':'), '/usr/sbin', '/sbin'];
  return folders.some((folder) => existsSync(join(folder, program)));
}

async function consents(line) {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  terminal.on('SIGINT', () => process.exit(130));
  // Ctrl+D closes the prompt without an answer.
  const answer = await new Promise((resolve) => {
    terminal.on('close', () => resolve(''));
    terminal.question(`Run \`${line}\` now? [y/N] `).then(resolve, () => {});
  });
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}
