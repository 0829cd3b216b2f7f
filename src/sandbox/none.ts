import { PassThrough, type Readable } from 'node:stream';
import type { Config } from '../config/config.ts';
import { type Child, type ChildRequest, failureOf, type Streams, send, startOnTerminal, startPiped } from './child.ts';
import { admit, entryArguments, greeted } from './entry.ts';
import { hostEnvironment } from './host-environment.ts';
import { findProgram } from './programs.ts';
import type { Confined, Exit, Launch, Sandbox } from './sandbox.ts';

// Leaves a watcher on descriptor 4, which closes when the owner dies, however it dies.
const watched = (victim: string): string =>
  `( (trap '' TERM INT HUP; read _ <&4 || kill -KILL ${victim}) <&- >&- 2>&- 3<&- & ); exec "$@" 4<&-`;

const LAST_OUTPUT_MS = 200;

/** Runs commands straight on the host, each in a process group that dies with the run and with its owner. */
export function unconfined(config: Config): Sandbox {
  const request = (launch: Launch, victim: string, command: string[]): ChildRequest => ({
    command: ['/bin/sh', '-c', watched(victim), 'sh', ...command],
    cwd: launch.workspace,
    env: { ...hostEnvironment(config), PWD: launch.workspace, ...launch.env },
    channels: 2,
  });
  return {
    kind: 'none',
    description: 'no sandbox',
    identity: () => 'none',
    pathOf: (mount) => mount.source,
    socketOf: ({ source, socket }) => `${source}/${socket}`,
    node: () => ({ commands: [[process.execPath], ['node']], mounts: [] }),
    has: async (program) => findProgram(program) !== undefined,
    start: (launch) => start(request(launch, '0', ['/bin/sh', ...entryArguments('fd 3', launch.command)])),
    interact: (launch) => interact(request(launch, '$$', launch.command)),
  };
}

async function start(request: ChildRequest): Promise<Confined> {
  const child = await startPiped({ ...request, detached: true });
  if (!(await greeted(child.channel(3)))) throw await failureOf('The shell did not start', child.stderr);
  admit(child.channel(3), {});
  return confine(child);
}

/** Makes a run of a child that leads a process group, which ends with it. */
export function confine(child: Child & Streams): Confined {
  const [stdout, stderr] = [child.stdout.pipe(new PassThrough()), child.stderr.pipe(new PassThrough())];
  let running = true;
  const exited = child.exited.then(async (exit) => {
    running = false;
    send(-child.pid, 'SIGKILL');
    await Promise.all([drain(child.stdout, stdout), drain(child.stderr, stderr)]);
    return exit;
  });
  return {
    stdin: child.stdin,
    stdout,
    stderr,
    exited,
    terminate: () => running && send(-child.pid, 'SIGTERM'),
    kill: () => running && send(-child.pid, 'SIGKILL'),
  };
}

async function interact(request: ChildRequest): Promise<Exit> {
  // The terminal sends Ctrl+C to us as well, and it is the command's to handle.
  const ignore = (): void => {};
  process.on('SIGINT', ignore);
  try {
    const child = await startOnTerminal(request);
    const exit = await child.exited;
    child.channel(3).destroy();
    child.channel(4).end('\n');
    return exit;
  } finally {
    process.off('SIGINT', ignore);
  }
}

/** Passes on what is left. A process that escaped the group may hold the pipe for ever, so the wait is bounded. */
async function drain(source: Readable, copy: PassThrough): Promise<void> {
  if (source.closed) return;
  source.unpipe(copy);
  const cutOff = setTimeout(() => setImmediate(() => source.destroy()), LAST_OUTPUT_MS);
  source.on('data', (chunk) => copy.write(chunk)).resume();
  await new Promise((resolve) => source.once('close', resolve));
  clearTimeout(cutOff);
  copy.end();
}
