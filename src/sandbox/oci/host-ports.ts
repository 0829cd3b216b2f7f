import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf } from '../../errors.ts';
import { relayPorts } from '../relay.ts';
import { SandboxError, type SocketMount } from '../sandbox.ts';
import { confinement, mountArgument, type Yard } from './arguments.ts';
import { ask } from './engine.ts';

/**
 * Opens ports of this machine's loopback on a running container's, and in a virtual machine the socket of `served` too.
 * Returns the function that closes them.
 */
export async function openHostPorts(
  yard: Yard,
  container: { name: string; owner: string },
  ports: number[],
  served: SocketMount | undefined,
): Promise<() => Promise<void>> {
  const { engine, traits } = yard;
  if (!traits.virtual) {
    const node = engine.kind === 'podman' ? await enteringNode(yard, container.name) : sidecarNode(yard, container);
    return relayPorts(node, engine.env, ports);
  }
  // This machine's Node cannot run in the engine's virtual machine, which leaves the image's.
  const node = [engine.program, 'exec', '--interactive', '--env=NODE_OPTIONS=', container.name, 'node'];
  return relayPorts(node, engine.env, ports, served && `${served.source}/${served.socket}`).catch((error) => {
    // A run can do without the socket, and its `vp` says what the image lacks.
    if (ports.length === 0) return async () => {};
    throw new SandboxError(
      `${messageOf(error)} With ${engine.kind} in a virtual machine, host ports need node in the image. Add it with an overlay, or use the address host.docker.internal instead.`,
    );
  });
}

async function enteringNode({ engine, traits }: Yard, name: string): Promise<string[]> {
  const { stdout } = await ask(engine, ['container', 'inspect', '--format', '{{.State.Pid}}', name]);
  const asOwner = traits.rootless ? [engine.program, 'unshare'] : [];
  return [...asOwner, 'nsenter', `--net=/proc/${stdout.trim()}/ns/net`, process.execPath];
}

// Only the daemon may enter a Docker container's network, so a second container does, with this machine's Node.
function sidecarNode(yard: Yard, { name, owner }: { name: string; owner: string }): string[] {
  const system = ['/usr', '/lib', '/lib64', '/etc/ld.so.cache', '/nix/store'];
  const installation = [process.execPath, `${dirname(dirname(process.execPath))}/lib`];
  const paths = new Set([...system, ...installation.filter((path) => !path.startsWith('/usr/'))]);
  return [
    ...[yard.engine.program, 'run', ...confinement(yard, owner), `--network=container:${name}`],
    ...[...paths].filter(existsSync).map((path) => mountArgument({ source: path, target: path, writable: false })),
    ...['--workdir=/', '--env=NODE_OPTIONS=', `--entrypoint=${process.execPath}`, yard.image],
  ];
}
