import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Paths } from '../../config/paths.ts';
import { UserError } from '../../errors.ts';
import { withoutInherited } from '../../sandbox/inherited.ts';
import type { Store } from '../../store/store.ts';
import { liveDaemon } from './post.ts';

// These are about the command that happens to start the daemon, and would reach every later run.
const NOT_FOR_A_DAEMON = /^VP_(CALLER|PROFILE|RUN_\w+|TASK_KEY|SESSION_ID|STUB_\w+|ADMIN_PASSWORD)$/;

/** Rings the daemon, or starts one and waits until it is up. Call it after the commit that gave it work. */
export async function wakeDaemon(paths: Paths, store: Store): Promise<void> {
  const post = await liveDaemon(store);
  if (!post || post.stopping) await startDaemon(paths, true);
}

/** Starts a daemon that outlives this process and its terminal. */
export async function startDaemon(paths: Paths, onDemand: boolean): Promise<void> {
  const inherited = Object.entries(process.env).filter(([name]) => !NOT_FOR_A_DAEMON.test(name));
  const program = join(dirname(import.meta.dirname), 'bin/vp');
  const log = openSync(logFile(paths), 'a', 0o600);
  const child = spawn(process.execPath, [program, 'daemon', '--detached', ...(onDemand ? ['--on-demand'] : [])], {
    cwd: '/',
    env: { ...Object.fromEntries(inherited), VP_CONFIG_DIR: paths.config, VP_STATE_DIR: paths.state },
    detached: true,
    stdio: withoutInherited<'ipc' | number | 'ignore'>(['ignore', log, log, 'ipc']),
  });
  closeSync(log);
  // Its first message is empty once it is up, or else says what went wrong.
  const problem = await new Promise<string>((resolve) => {
    child.once('message', (text) => resolve(String(text)));
    child.once('error', ({ message }) => resolve(`${message}.`));
    child.once('close', () => resolve(`See ${logFile(paths)}.`));
  });
  if (child.connected) child.disconnect();
  child.unref();
  if (problem) throw new UserError(`The daemon could not start. ${problem}\nQueued work is kept for: vp daemon start`);
}

export function logFile(paths: Paths): string {
  return join(paths.state, 'daemon.log');
}
