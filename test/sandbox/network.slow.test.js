import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { KINDS } from '../support/sandboxes.js';
import { outerNetwork } from '../support/sandboxes-network.js';
import { owning } from '../support/sandboxes-owner.js';

const GET = `get() { bash -c 'cat </dev/tcp/$0/$1' "$@" 2>/dev/null || echo unreachable; }`;

async function serve(reply) {
  const server = createServer((socket) => socket.on('error', () => {}).end(reply));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  return server.address().port;
}

test.for(KINDS)(
  "%s opens the chosen host ports on the run's own loopback, and none when offline",
  async (kind, context) => {
    const { launch } = await owning(context, kind, { ordinaryUser: true });
    const large = randomBytes(3_000_000);
    const ports = await Promise.all(['configured\n', 'for this run\n', 'closed\n'].map(serve));
    const largePort = await serve(large);
    const script = `${GET}; for port in ${ports.join(' ')}; do get 127.0.0.1 $port; done`;
    const options = { config: { hostPorts: [ports[0], largePort] }, launch: { hostPorts: [ports[1]] } };

    const open = await launch(`${script}; get localhost ${largePort} | sha256sum`, options);
    expect(open.stdout).toBe(
      `configured\nfor this run\nunreachable\n${createHash('sha256').update(large).digest('hex')}  -\n`,
    );
    const offline = await launch(script, { config: { ...options.config, network: 'host' }, launch: { offline: true } });
    expect(offline.stdout).toBe('unreachable\n'.repeat(3));
  },
);

test.for(KINDS)("%s with the host's network reaches its loopback", async (kind, context) => {
  const { launch } = await owning(context, kind);
  const { stdout } = await launch(`${GET}; get 127.0.0.1 ${await serve('local\n')}`, { config: { network: 'host' } });
  expect(stdout).toBe('local\n');
});

test.for([
  ['bubblewrap', 'root', []],
  // Still root to the kernel, which may keep /dev/net/tun from others, but bwrap takes an ordinary user's path.
  ['bubblewrap', 'a user id other than 0', ['unshare', '--map-user=1000', '--map-group=1000']],
  ['podman', 'root', []],
  ['docker', 'root', []],
])('the default network of %s, as %s, reaches out but not the local services', async ([kind, , mapped], context) => {
  const outer = await outerNetwork(context, kind);
  const machine = await owning(context, kind);
  const certificate = machine.write('company.pem', 'certificate\n');
  const env = { ...outer.env, HTTPS_PROXY: 'http://localhost:81', NODE_EXTRA_CA_CERTS: certificate };
  const gateway = { bubblewrap: '10.0.2.2', podman: '10.88.0.1', docker: '172.17.0.1' }[kind];
  const script = `${GET}; get ${outer.address} 80; get 127.0.0.1 82; get ${gateway} 82; get 127.0.0.1 83
    echo $HTTPS_PROXY; get 127.0.0.1 81; cat "$NODE_EXTRA_CA_CERTS"
    ${kind === 'bubblewrap' ? 'get service.test 80' : 'echo outside'}`;
  const result = await machine.launch(script, {
    config: { network: undefined, hostPorts: [83] },
    host: { env, through: [...outer.through, ...mapped] },
  });
  expect(result.error).toBeUndefined();
  expect(result.stdout.trim().split('\n')).toEqual([
    ...['outside', 'unreachable', 'unreachable', 'local 83'],
    ...['http://localhost:81', 'local 81', 'certificate', 'outside'],
  ]);
});
