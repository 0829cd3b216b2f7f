import { isatty } from 'node:tty';
import { failureOf, startOnTerminal, startPiped } from '../child.ts';
import { admit, entryArguments, greeted } from '../entry.ts';
import type { Job, Plan } from '../plan.ts';
import { hasProgram } from '../probe.ts';
import {
  type Confined,
  type Exit,
  type NodeForRuns,
  RELAYED_SOCKET,
  type Sandbox,
  type SocketMount,
} from '../sandbox.ts';
import { detachKeys, HOME, runArguments, type Yard } from './arguments.ts';
import { ask, type EngineKind, removal } from './engine.ts';
import { nodeForContainers } from './node.ts';
import watcher from './watcher.sh';

// With a terminal on stdin there is no channel for variables, so a waiting container takes them and saves them.
const SAVED = `${HOME}/.vp-variables`;
const HOLD = ['/bin/sh', '-c', `export -p >${SAVED} && echo && read -r _`];
const JOIN = ['/bin/sh', '-c', `. ${SAVED} && : >${SAVED} && exec "$@"`, 'sh'];

/** Podman or Docker: one container for each run. */
export class Containers implements Sandbox {
  readonly kind: EngineKind;
  #node: NodeForRuns | undefined;

  constructor(
    readonly description: string,
    private readonly yard: Yard,
    private readonly plan: (job: Job) => Plan,
  ) {
    this.kind = yard.engine.kind;
  }

  identity: Sandbox['identity'] = () => this.yard.image;

  pathOf: Sandbox['pathOf'] = (mount) => mount.target;

  socketOf: Sandbox['socketOf'] = ({ target, socket }) =>
    this.yard.traits.virtual ? RELAYED_SOCKET : `${target}/${socket}`;

  node(): NodeForRuns {
    this.#node ??= nodeForContainers(this.yard.traits);
    return this.#node;
  }

  has: Sandbox['has'] = (program, mounts) => hasProgram(this.start, program, mounts);

  start = async (job: Job): Promise<Confined> => {
    const { engine, account } = this.yard;
    const plan = this.plan(job);
    const name = nameOf(job);
    const run = [...runArguments(this.yard, plan, job.owner), ...entryArguments('stdio', job.command)];
    const child = await startPiped({
      command: ['/bin/sh', '-c', watcher, 'sh', engine.program, removal(engine).join(' '), name, ...run],
      env: engine.env,
      cwd: '/',
      channels: 1,
      detached: true,
    });
    const { stdin, stdout, stderr } = child;
    const remove = (): void => void child.channel(3).end();
    let closePorts: (() => Promise<void>) | undefined;
    const finish = (): Promise<Exit> => child.exited.finally(() => closePorts?.());
    try {
      if (!(await greeted(stdout))) throw await failureOf(`${engine.kind} could not start a container`, stderr);
      const served = this.yard.traits.virtual
        ? plan.mounts.find((mount): mount is SocketMount => 'socket' in mount)
        : undefined;
      if (plan.ports.length > 0 || served) {
        const { openHostPorts } = await import('./host-ports.ts');
        closePorts = await openHostPorts(this.yard, { name, owner: job.owner }, plan.ports, served);
      }
      admit(stdin, { HOME, USER: account.name, LOGNAME: account.name, ...plan.env });
    } catch (error) {
      stdin.end();
      stdout.resume();
      stderr.resume();
      await finish();
      throw error;
    }
    return {
      stdin,
      stdout,
      stderr,
      exited: finish(),
      // The engine's own `kill` reaches only pid 1, a shell that is waiting for the command.
      terminate: () => void ask(engine, ['exec', name, '/bin/sh', '-c', 'kill -TERM 1 -1']),
      kill: () => void ask(engine, ['kill', name]).then(({ ok }) => ok || remove()),
    };
  };

  interact = async (job: Job): Promise<Exit> => {
    const { engine } = this.yard;
    const holder = await this.start({ ...job, command: HOLD });
    try {
      if (!(await greeted(holder.stdout))) throw await failureOf('The container ended at once', holder.stderr);
      const keys = detachKeys(this.yard);
      const exec = [engine.program, 'exec', '--interactive', keys, ...(isatty(0) ? ['--tty'] : []), nameOf(job)];
      const client = await startOnTerminal({
        command: [...exec, ...JOIN, ...job.command],
        env: engine.env,
        channels: 0,
      });
      return await client.exited;
    } finally {
      holder.stdin.end('\n');
      holder.stdout.resume();
      holder.stderr.resume();
      await holder.exited;
    }
  };
}

function nameOf({ id }: Job): string {
  return `vp-${id.replace(/[^\w.-]/g, '-')}`;
}
