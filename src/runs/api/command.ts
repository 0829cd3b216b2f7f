import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { findPaths } from '../../config/paths.ts';
import { EXIT, UserError } from '../../errors.ts';
import { send } from '../../sandbox/child.ts';
import { exitOf } from '../../sandbox/entry.ts';
import type { Opening } from './protocol.ts';
import type { Grant } from './reception.ts';
import type { Wire } from './wire.ts';

// Linux takes no longer argument.
const LONGEST_ARGUMENTS = 128 * 1024;
const GRACE_MS = 2000;

/** Runs the real `vp` on the host as this run, until it ends or the client goes. Resolves to its exit code. */
export async function runCommand(grant: Grant, { args, input }: Opening, wire: Wire): Promise<number> {
  const { store, runId, token, allowance } = grant;
  allowance.spend('commands');
  if (Buffer.byteLength(args.join(' ')) >= LONGEST_ARGUMENTS || args.some((word) => word.includes('\0'))) {
    throw new UserError('The arguments are over 128 KB, or hold a NUL. Put long text in a file.', EXIT.usage);
  }
  if (wire.closed.aborted) return EXIT.error;
  const withoutToken = (text: string): string => text.replaceAll(token, '[redacted]');
  const child = spawn(process.execPath, [join(import.meta.dirname, '../bin/vp'), ...args.map(withoutToken)], {
    cwd: '/',
    env: { ...process.env, VP_CONFIG_DIR: findPaths().config, VP_STATE_DIR: store.directory, VP_CALLER: runId },
    // The channel closes when we die, and the command leaves then.
    stdio: ['pipe', 'pipe', 'pipe', 'ipc'],
    // A group of its own, so that what it starts ends with it.
    detached: true,
  });
  let killer: NodeJS.Timeout | undefined;
  function stop(): void {
    if (!child.pid) return;
    send(-child.pid, 'SIGTERM');
    killer = setTimeout(send, GRACE_MS, -child.pid, 'SIGKILL');
  }
  async function relay(stream: Readable | null, frame: (text: string) => Parameters<Wire['send']>[0]): Promise<void> {
    for await (const text of stream?.setEncoding('utf8') ?? []) await wire.send(frame(text));
  }

  wire.closed.addEventListener('abort', stop);
  child.stdin?.on('error', () => {}).end(withoutToken(input));
  try {
    const [[code, signal]] = await Promise.all([
      once(child, 'exit'),
      relay(child.stdout, (out) => ({ out })),
      relay(child.stderr, (err) => ({ err })),
    ]);
    return exitOf(code, signal).code;
  } finally {
    wire.closed.removeEventListener('abort', stop);
    clearTimeout(killer);
  }
}
