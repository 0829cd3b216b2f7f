// A Docker daemon and a Podman store of the suite's own, each holding the test image. Both return their variables.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { IMAGE, IMAGE_SETTINGS } from './sandboxes-image.js';
import { ORDINARY_ID } from './sandboxes-user.js';

const PATH = '/usr/sbin:/usr/bin:/sbin:/bin';

// runc and these limits also work on machines with hybrid cgroups and low hard limits.
const containersConf = (folder) => `
[containers]
default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
[network]
network_config_dir = "${folder}/networks"
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
lock_type = "file"
tmp_dir = "${folder}/tmp"
`;

const storageConf = (folder) => `
[storage]
driver = "overlay"
graphroot = "${folder}/graph"
rootless_storage_path = "${folder}/graph"
runroot = "${folder}/run"
`;

export async function startDocker(folder, tar, onStop, { through = [] } = {}) {
  mkdirSync(folder);
  writeFileSync(join(folder, 'daemon.json'), '{}');
  const env = { DOCKER_HOST: `unix://${folder}/socket` };
  const args = [
    ...[`--config-file=${folder}/daemon.json`, `--data-root=${folder}/data`, `--exec-root=${folder}/exec`],
    ...[`--host=${env.DOCKER_HOST}`, `--pidfile=${folder}/pid`, `--group=${ORDINARY_ID}`],
    ...['--iptables=false', '--ip-forward=false', '--ip-masq=false'],
    // A bridge is made only in a network of the test's own.
    ...(through.length > 0 ? [] : ['--bridge=none']),
  ];
  const daemon = spawn('setpriv', ['--pdeathsig=TERM', ...through, 'dockerd', ...args], {
    env: { PATH },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(daemon, 'exit');
  onStop(async () => {
    daemon.kill('SIGTERM');
    await exited;
    unmountUnder(folder);
  });
  let log = '';
  await new Promise((resolve, reject) => {
    daemon.stderr.on('data', (text) => {
      log = log.slice(-2000) + text;
      if (log.includes('API listen on')) resolve();
    });
    exited.then(() => reject(new Error(log)), reject);
  });
  importImage(['docker'], tar, { ...env, HOME: folder });
  return env;
}

export function startPodman(folder, tar, onStop, { through = [], uid, gid } = {}) {
  mkdirSync(folder);
  if (uid) chownSync(folder, uid, gid);
  const env = {
    CONTAINERS_CONF: join(folder, 'containers.conf'),
    CONTAINERS_STORAGE_CONF: join(folder, 'storage.conf'),
    XDG_RUNTIME_DIR: folder,
  };
  writeFileSync(env.CONTAINERS_CONF, containersConf(folder));
  writeFileSync(env.CONTAINERS_STORAGE_CONF, storageConf(folder));
  const podman = [...through, 'podman'];
  onStop(() => {
    const attempt = (...args) =>
      spawnSync(podman[0], [...podman.slice(1), ...args], { cwd: '/', env: { ...env, PATH, HOME: folder } });
    attempt('rm', '--all', '--force', '--time=0');
    // Rootless, its files belong to subordinate ids, and a process of its own holds their namespace.
    if (process.getuid() !== 0) attempt('unshare', 'rm', '-rf', join(folder, 'graph'));
    for (const file of ['tmp/pause.pid', 'libpod/tmp/pause.pid'].map((name) => join(folder, name))) {
      if (existsSync(file)) spawnSync('kill', ['-KILL', readFileSync(file, 'utf8').trim()]);
    }
    unmountUnder(folder);
  });
  importImage(podman, tar, { ...env, HOME: folder });
  return env;
}

function importImage([program, ...args], tar, env) {
  const changes = IMAGE_SETTINGS.flatMap((setting) => ['--change', setting]);
  execFileSync(program, [...args, 'import', ...changes, tar, IMAGE], {
    cwd: '/',
    env: { ...env, PATH },
    stdio: 'pipe',
  });
}

function unmountUnder(folder) {
  const points = readFileSync('/proc/mounts', 'utf8').match(/(?<=^\S+ )\S+/gm);
  for (const point of points.filter((path) => path.startsWith(`${folder}/`)).reverse())
    spawnSync('umount', ['-l', point]);
}
