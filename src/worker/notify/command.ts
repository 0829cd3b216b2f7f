import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { homedir } from 'node:os';
import type { Config } from '../../config/config.ts';
import { hostEnvironment } from '../../sandbox/host-environment.ts';
import { describeExit } from '../steps/run.ts';
import type { Notice } from './notifier.ts';

/** Runs the user's command on this machine. What cards and agents wrote reaches it only as data. */
export async function runCommand(command: string, notice: Notice, config: Config, signal: AbortSignal): Promise<void> {
  const { event, text, task = '', project } = notice;
  const env = { ...hostEnvironment(config), VP_EVENT: event, VP_TEXT: text, VP_TASK_KEY: task, VP_PROJECT: project };
  // In a group of its own, so that the time limit ends its children too, and Ctrl+C does not.
  const child = spawn('/bin/sh', ['-c', command], {
    cwd: homedir(),
    env,
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  child.stdin.on('error', () => {}).end(`${JSON.stringify(notice)}\n`);
  const [code, killedBy] = await once(child, 'exit', { signal }).catch((error: unknown) => {
    if (child.pid) process.kill(-child.pid, 'SIGKILL');
    throw error;
  });
  if (code !== 0) throw new Error(`it ${describeExit({ code, signal: killedBy })}`);
}
