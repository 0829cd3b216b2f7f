import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { closeSync } from 'node:fs';
import { Socket } from 'node:net';
import { type Duplex, PassThrough, type Readable, type Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { codeOf, messageOf } from '../errors.ts';
import { oneLine } from '../text/plain.ts';
import { exitOf } from './entry.ts';
import { withoutInherited } from './inherited.ts';
import { takePipe } from './pipes.ts';
import { type Exit, SandboxError } from './sandbox.ts';

/** A process on the host that carries a run. */
export interface Child {
  pid: number;
  /** The two-way stream at a descriptor from 3 up. */
  channel(descriptor: number): Duplex;
  exited: Promise<Exit>;
}

export interface Streams {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
}

export interface ChildRequest extends Pick<SpawnOptions, 'cwd' | 'env' | 'detached'> {
  command: string[];
  /** How many descriptors to open after stderr. */
  channels: number;
}

export interface PipedRequest extends ChildRequest {
  /** Its stdin is /dev/null. */
  noInput?: boolean;
  /** Its stderr may share the pipe of its stdout. */
  merged?: boolean;
}

export async function startPiped({ noInput, merged, ...request }: PipedRequest): Promise<Child & Streams> {
  const input = noInput ? 'ignore' : 'pipe';
  if (process.platform !== 'linux') {
    const { stdio, ...child } = await startChild(request, [input, 'pipe', 'pipe']);
    // Node discards what is unread when a child exits.
    const kept = (stream: Readable | null): Readable => (stream as Readable).pipe(new PassThrough());
    return { ...child, stdin: stdio[0] ?? new PassThrough(), stdout: kept(stdio[1]), stderr: kept(stdio[2]) };
  }
  const out = takePipe();
  const err = merged ? out : takePipe();
  const stdout = new Socket({ fd: out.read, writable: false });
  const stderr = merged ? new PassThrough().end() : new Socket({ fd: err.read, writable: false });
  try {
    const { stdio, ...child } = await startChild(request, [input, out.write, err.write]);
    return { ...child, stdin: stdio[0] ?? new PassThrough(), stdout, stderr };
  } catch (error) {
    stdout.destroy();
    stderr.destroy();
    throw error;
  } finally {
    for (const { write } of new Set([out, err])) closeSync(write);
  }
}

export function startOnTerminal(request: ChildRequest): Promise<Child> {
  return startChild(request, ['inherit', 'inherit', 'inherit']);
}

/** The error for a program that ended before it was ready, in its own words where we captured them. */
export async function failureOf(what: string, stderr: Readable | null | undefined): Promise<SandboxError> {
  const words = stderr ? oneLine(await text(stderr), 1000) : '';
  return new SandboxError(`${what}${words ? `: ${words}` : '.'}`);
}

/** Signals a process, or a group when `pid` is negative, that may have just ended. */
export function send(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    // macOS answers EPERM for a group of zombies.
    if (!['ESRCH', 'EPERM'].includes(codeOf(error) ?? '')) throw error;
  }
}

async function startChild(
  { command: [program = '', ...args], channels, ...options }: ChildRequest,
  stdio: ('pipe' | 'inherit' | 'ignore' | number)[],
): Promise<Child & Pick<ChildProcess, 'stdio'>> {
  try {
    const child = spawn(program, args, {
      ...options,
      stdio: withoutInherited([...stdio, ...Array<'pipe'>(channels).fill('pipe')]),
    });
    const pid = child.pid ?? (await new Promise<never>((_, reject) => child.once('error', reject)));
    // A run may end without reading what we wrote.
    for (const stream of child.stdio) stream?.on('error', () => {});
    return {
      pid,
      stdio: child.stdio,
      channel: (descriptor) => child.stdio[descriptor] as Duplex,
      exited: new Promise((resolve) => child.once('exit', (code, signal) => resolve(exitOf(code, signal)))),
    };
  } catch (error) {
    throw new SandboxError(`Cannot start ${program}${options.cwd ? ` in ${options.cwd}` : ''}: ${messageOf(error)}`);
  }
}
