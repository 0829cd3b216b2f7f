import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { UserError } from '../../errors.ts';
import { formatDuration } from '../../text/duration.ts';
import type { Page, Query, Reply } from './page.ts';

// The kernel holds these even if we are killed: 1 GB of memory, temporary files of 1 GB, and a bound on CPU time.
const CONFINE = '{ ulimit -d 1048576; ulimit -f 2097152; ulimit -c 0; ulimit -t "$0"; } 2>/dev/null; exec "$@"';

/** Reads one page, in a process of its own: the SQLite binding has no way to interrupt a statement. */
export async function runQuery(query: Query, timeoutMs: number): Promise<Page> {
  const reader = [process.execPath, join(import.meta.dirname, 'query.cjs')];
  const cpuSeconds = String(Math.ceil(timeoutMs / 1000) + 1);
  const child = spawn('/bin/sh', ['-c', CONFINE, cpuSeconds, ...reader], {
    env: {},
    stdio: ['pipe', 'pipe', 'ignore'],
    timeout: timeoutMs,
    killSignal: 'SIGKILL',
  });
  child.stdin.on('error', () => {}).end(JSON.stringify(query));
  const [output, [code]] = await Promise.all([text(child.stdout), once(child, 'exit')]);
  if (child.killed) {
    throw new UserError(`The query was stopped after ${formatDuration(timeoutMs)}. Narrow it, or raise --timeout.`);
  }
  if (code !== 0) throw new UserError('The query needs more than 1 GB of memory or temporary files. Narrow it.');
  const reply: Reply = JSON.parse(output);
  if ('error' in reply) throw new UserError(reply.error);
  return reply;
}
