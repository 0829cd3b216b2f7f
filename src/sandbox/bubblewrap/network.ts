import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { PassThrough, type Readable } from 'node:stream';
import { failureOf } from '../child.ts';
import { greeted } from '../entry.ts';
import type { Plan } from '../plan.ts';
import { headOf } from '../toolchains/files.ts';

/** The programs that build a sandbox and connect it. */
export interface Tools {
  bwrap: string;
  slirp4netns: string;
  nsenter: string;
}

/** A sandbox's network namespace, from its first process's birth to its death. */
export class Network {
  readonly #pid: number;
  readonly #owner: number | undefined;
  readonly #closers: (() => unknown)[] = [];

  /** Call before bwrap has its files: it then moves on to an inner user namespace with no say over the network. */
  constructor(pid: number) {
    this.#pid = pid;
    this.#owner = process.getuid?.() === 0 ? undefined : openSync(`/proc/${pid}/ns/user`, 'r');
  }

  async connect(plan: Plan, tools: Tools): Promise<void> {
    const user = this.#owner === undefined ? undefined : `/proc/${process.pid}/fd/${this.#owner}`;
    const net = `/proc/${this.#pid}/ns/net`;
    if (plan.network === undefined) await this.#openOutbound(tools.slirp4netns, net, user);
    if (plan.ports.length === 0) return;
    const { relayPorts } = await import('../relay.ts');
    const enter = [tools.nsenter, `--net=${net}`, ...(user ? [`--user=${user}`, '--preserve-credentials'] : [])];
    this.#closers.push(await relayPorts([...enter, process.execPath], {}, plan.ports));
  }

  async close(): Promise<void> {
    if (this.#owner !== undefined) closeSync(this.#owner);
    await Promise.all(this.#closers.map((close) => close()));
  }

  async #openOutbound(program: string, net: string, user: string | undefined): Promise<void> {
    const args = [
      ...['--configure', '--mtu=65520', '--disable-host-loopback', '--enable-seccomp', '--ready-fd=3', '--exit-fd=4'],
      ...(user ? [`--userns-path=${user}`] : []),
      ...['--netns-type=path', net, 'tap0'],
    ];
    const slirp = spawn(program, args, {
      env: {},
      detached: true,
      stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
    });
    slirp.on('error', () => {});
    // Not awaited: the kernel takes tens of milliseconds to remove the device.
    this.#closers.push(() => slirp.kill('SIGKILL'));
    const stderr = slirp.stderr?.pipe(new PassThrough());
    if (!(await greeted(slirp.stdio[3] as Readable))) {
      throw await failureOf('slirp4netns could not give the sandbox a network', stderr);
    }
    stderr?.resume();
  }
}

/** The sandbox's resolv.conf. slirp4netns answers at 10.0.2.3 by asking the host's resolver, even one on loopback. */
export function resolverOf({ network }: Plan): string {
  const host = headOf('/etc/resolv.conf');
  if (network === 'host') return host;
  return ['nameserver 10.0.2.3', ...(host.match(/^(search|domain|options)\s.*/gm) ?? []), ''].join('\n');
}
