// The services of docs/deploy/compose.yaml, on a Docker daemon in a network of the test's own.
// Debian's Compose is too old for that file, so each service's settings become the arguments of `docker run`.
import { execFile, execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { parse } from 'yaml';
import { IMAGE } from './sandboxes-image.js';
import { outerNetwork } from './sandboxes-network.js';
import { PROJECT_ROOT, scratch } from './scratch.js';

const DEPLOY = join(PROJECT_ROOT, 'docs/deploy');
export const SERVICES = parse(readFileSync(join(DEPLOY, 'compose.yaml'), 'utf8'), { merge: true }).services;

// What the suite's image lacks to be a base: Node, bubblewrap, and git's serving side.
const ADD_TO_BASE = String.raw`
set -e; umask 022
mkdir -p base/usr/bin; cd base
cp -L "$1" "$(which bwrap)" usr/bin/
for file in $(ldd usr/bin/* | grep -o '[[:space:]]/[^ :]*' | sort -u); do
  target=usr/$(echo "$file" | sed 's|^/||; s|^usr/||'); mkdir -p "$(dirname "$target")"; cp -L "$file" "$target"
done
ln -s git usr/bin/git-receive-pack
helpers=$(git --exec-path); mkdir -p ".$helpers"; cp "$helpers/git-daemon" ".$helpers"
printf 'FROM %s\nENV PATH=/usr/local/bin:/usr/bin\nCOPY usr /usr\n' "$2" >Dockerfile
`;

export async function startFleet(context) {
  const { through, env } = await outerNetwork(context, 'docker');
  const machine = scratch({ env });
  const deploy = join(machine.root, 'context/docs/deploy');
  async function docker(...args) {
    const inside = [...through.slice(1), 'env', `--chdir=${deploy}`, 'docker', ...args];
    const options = { env: { ...machine.env, DOCKER_BUILDKIT: '0' }, maxBuffer: 2 ** 26 };
    return (await promisify(execFile)(through[0], inside, options)).stdout.trim();
  }

  // Only what the Containerfile copies, since the whole checkout takes long to send.
  const copied = readFileSync(join(DEPLOY, 'Containerfile'), 'utf8').match(/(?<=^COPY ).*(?= \S+$)/gm);
  for (const path of ['docs/deploy', ...copied.flatMap((paths) => paths.split(' '))]) {
    cpSync(join(PROJECT_ROOT, path), join(machine.root, 'context', path), { recursive: true });
  }
  execFileSync('sh', ['-c', ADD_TO_BASE, 'sh', process.execPath, IMAGE], { cwd: machine.root, env: machine.env });
  await docker('build', '--tag=localhost/base', join(machine.root, 'base'));
  const settings = ['--build-arg=BASE=localhost/base', '--build-arg=AGENTS=', '--network=none'];
  await docker('build', `--tag=${SERVICES.board.image}`, '--file=Containerfile', ...settings, '../..');
  await docker('network', 'create', '--internal', 'fleet');

  /** `docker run` for a service, with some of its settings replaced. */
  function run(name, { how = ['--detach', `--name=${name}`], ...changes } = {}) {
    const service = { ...SERVICES[name], ...changes };
    const each = (flag, values) => values.map((value) => `--${flag}=${value}`);
    return docker(
      ...['run', ...how, '--network=fleet', `--hostname=${service.hostname ?? name}`],
      ...[`--init=${service.init}`, `--read-only=${service.read_only}`, ...each('tmpfs', service.tmpfs)],
      ...[...each('cap-drop', service.cap_drop), ...each('security-opt', service.security_opt)],
      ...each('env', service.environment),
      ...each('volume', service.volumes).map((volume) => volume.replace('=./', `=${deploy}/`)),
      ...[service.image, ...service.command],
    );
  }

  const isHealthy = (name) =>
    docker('exec', name, ...SERVICES[name].healthcheck.test.slice(1)).then(
      () => true,
      () => false,
    );
  return { ...machine, deploy, docker, run, isHealthy };
}
