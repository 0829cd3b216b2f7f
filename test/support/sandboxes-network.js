// A whole machine's network for one test, in namespaces of its own with no way out: a service at `address`, services on
// loopback ports 81 to 83, and a resolver laid out like systemd-resolved's stub, which gives `address` for any name.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { IS_ROOT, need, needPrograms, provided } from './sandboxes.js';
import { startDocker, startPodman } from './sandboxes-engines.js';
import { SYSTEM_PATH } from './scratch.js';

const ADDRESS = '192.0.2.1';

const PREPARE = `
set -e
ip link set lo up
ip address add ${ADDRESS}/32 dev lo
mkdir etc etc-work
mount -t overlay etc -o lowerdir=/etc,upperdir=etc,workdir=etc-work /etc
mount -t tmpfs run /run
mount -t tmpfs lib /var/lib
mkdir -p /run/systemd/resolve
echo nameserver 127.0.0.53 >/run/systemd/resolve/stub-resolv.conf
echo nameserver ${ADDRESS} >/run/systemd/resolve/resolv.conf
ln -sf ../run/systemd/resolve/stub-resolv.conf /etc/resolv.conf
exec "$@"
`;

const SERVICES = `
const serve = (port, host, reply) => new Promise((ready) =>
  require('net').createServer((socket) => socket.end(reply + '\\n')).listen(port, host, ready));
const resolver = require('dgram').createSocket('udp4').on('message', (query, { port, address }) => {
  const question = query.subarray(12, query.indexOf(0, 12) + 5);
  const isA = question.at(-3) === 1;
  const header = [query[0], query[1], 0x81, 0x80, 0, 1, 0, isA ? 1 : 0, 0, 0, 0, 0];
  const answer = isA ? [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4, ${ADDRESS.split('.')}] : [];
  resolver.send(Buffer.from([...header, ...question, ...answer]), port, address);
});
Promise.all([
  new Promise((ready) => resolver.bind(53, '127.0.0.53', ready)),
  serve(80, '${ADDRESS}', 'outside'),
  ...[81, 82, 83].map((port) => serve(port, '127.0.0.1', 'local ' + port)),
]).then(() => console.log('ready'));
process.stdin.on('end', () => process.exit()).resume();
`;

/** Returns `through`, the words that put a command there, and `env`, which names an engine of this kind that is there too. */
export async function outerNetwork(context, kind) {
  need(context, !IS_ROOT && 'needs root, for a network namespace of its own');
  needPrograms(context, 'ip', { bubblewrap: 'slirp4netns', podman: 'iptables', docker: 'dockerd' }[kind]);
  const folder = mkdtempSync(join(tmpdir(), 'vp-network-'));
  const command = ['--net', '--mount', 'sh', '-c', PREPARE, 'sh', process.execPath, '-e', SERVICES];
  const holder = spawn('unshare', command, {
    cwd: folder,
    env: { PATH: SYSTEM_PATH },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exited = once(holder, 'exit');
  onTestFinished(async () => {
    holder.stdin.end();
    await exited;
    rmSync(folder, { recursive: true });
  });
  await Promise.race([once(holder.stdout, 'data'), exited]);
  const through = ['nsenter', `--target=${holder.pid}`, '--net', '--mount'];
  const start = { podman: startPodman, docker: startDocker }[kind];
  const env = await start?.(join(folder, kind), await provided(context, 'image'), onTestFinished, { through });
  return { address: ADDRESS, through, env };
}
