import { realpathSync, statSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { isatty } from 'node:tty';
import { hostPath } from '../../config/host-path.ts';
import { ownAccount } from '../account.ts';
import { type Child, type ChildRequest, failureOf, send, startOnTerminal, startPiped } from '../child.ts';
import { admit, entryArguments, greeted, shellWord } from '../entry.ts';
import { installLine } from '../install-line.ts';
import type { Job, Plan } from '../plan.ts';
import { hasProgram } from '../probe.ts';
import { findProgram } from '../programs.ts';
import { type Confined, type Exit, type Sandbox, SandboxError } from '../sandbox.ts';
import { bwrapArguments, madeFiles, STATUS_FD } from './arguments.ts';
import type { HostView } from './host-view.ts';
import { Network, type Tools } from './network.ts';

interface Running<Carrier> {
  child: Carrier;
  /** Signals the sandbox's first process or, with `group`, the command beside it too. */
  signal(name: NodeJS.Signals, group?: 'group'): void;
  exited: Promise<Exit>;
}

export class Bubblewrap implements Sandbox {
  readonly kind = 'bubblewrap';
  readonly description = 'bubblewrap';

  constructor(
    private readonly tools: Tools,
    private readonly view: () => HostView,
    private readonly plan: (job: Job) => Plan,
  ) {}

  identity(): string {
    const found = ['node', 'python3', 'ruby'].flatMap((name) => findProgram(name, this.view().variables.PATH) ?? []);
    return found.map((program) => `${realpathSync(program)} ${statSync(program).mtimeMs}`).join();
  }

  pathOf: Sandbox['pathOf'] = (mount) => mount.target;

  socketOf: Sandbox['socketOf'] = ({ target, socket }) => `${target}/${socket}`;

  node: Sandbox['node'] = () => ({ commands: [[process.execPath], ['node']], mounts: [] });

  has: Sandbox['has'] = (program, mounts) => hasProgram(this.start, program, mounts);

  start = async (job: Job): Promise<Confined> => {
    const { child, signal, exited } = await this.#run(job, startPiped);
    const { stdin, stdout, stderr } = child;
    return {
      stdin,
      stdout,
      stderr,
      exited,
      terminate: () => signal('SIGTERM', 'group'),
      kill: () => signal('SIGKILL'),
    };
  };

  // The run gets a terminal of its own from `script`. Ours never controls it, so it cannot type into the user's shell.
  interact = async (job: Job): Promise<Exit> => {
    const command = isatty(0)
      ? [this.#script(), '-qefc', `exec ${job.command.map(shellWord).join(' ')}`, '/dev/null']
      : job.command;
    const { signal, exited } = await this.#run({ ...job, command }, startOnTerminal);
    const resize = (): void => signal('SIGWINCH', 'group');
    process.on('SIGWINCH', resize);
    return exited.finally(() => process.off('SIGWINCH', resize));
  };

  async #run<Carrier extends Child & { stdout?: Readable; stderr?: Readable }>(
    job: Job,
    startChild: (request: ChildRequest) => Promise<Carrier>,
  ): Promise<Running<Carrier>> {
    const [plan, view] = [this.plan(job), this.view()];
    const account = ownAccount(view.home);
    const files = madeFiles(plan, account);
    const command = [this.tools.bwrap, ...bwrapArguments(plan, view, files), '/bin/sh'];
    const child = await startChild({
      command: [...command, ...entryArguments('fd 3', job.command)],
      // bwrap's own environment would be readable inside, as that of pid 1.
      env: {},
      channels: 2 + files.length,
      detached: true,
    });
    const pid = await firstPid(child.channel(STATUS_FD));
    let network: Network | undefined;
    let running = true;
    const signal = (name: NodeJS.Signals, group?: 'group'): void => {
      if (running && pid) send(group ? -pid : pid, name);
    };
    const ended = child.exited.finally(() => {
      running = false;
    });
    const finish = (): Promise<Exit> => ended.finally(() => network?.close());
    try {
      if (pid && (plan.network === undefined || plan.ports.length > 0)) network = new Network(pid);
      for (const { descriptor, content } of files) child.channel(descriptor).end(content);
      if (!(await greeted(child.channel(3)))) throw await failureOf('bubblewrap could not start', child.stderr);
      await network?.connect(plan, this.tools);
      const identity = { HOME: view.home, USER: account.name, LOGNAME: account.name };
      admit(child.channel(3), { ...view.variables, ...identity, ...plan.env });
    } catch (error) {
      signal('SIGKILL');
      child.stdout?.destroy();
      child.stderr?.destroy();
      await finish();
      throw error;
    }
    return { child, signal, exited: finish() };
  }

  #script(): string {
    const script = findProgram('script', hostPath(this.view().variables.PATH));
    if (script) return script;
    throw new SandboxError(`A terminal in bubblewrap needs the program script. Run: ${installLine('util-linux')}`);
  }
}

async function firstPid(status: Readable): Promise<number | undefined> {
  for await (const line of createInterface({ input: status })) return JSON.parse(line)['child-pid'];
  return undefined;
}
