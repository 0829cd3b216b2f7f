import { randomUUID } from 'node:crypto';
import type { Mount } from '../config/config.ts';
import type { Job } from './plan.ts';
import type { Confined } from './sandbox.ts';

type Start = (job: Job) => Promise<Confined>;

/** The owner of a probe, which ends by itself. */
export const NO_OWNER = '';

const LOOK = 'p=$(command -v -- "$1") && case $p in */*) [ -f "$p" ] && [ -x "$p" ]; esac';

export function hasProgram(start: Start, program: string, mounts: Mount[]): Promise<boolean> {
  return succeeds(start, { command: ['/bin/sh', '-c', LOOK, 'sh', program], mounts, offline: true });
}

/** Starts a run that does nothing on the configured network, and rejects if the machine cannot. */
export async function tryNetwork(start: Start): Promise<void> {
  await succeeds(start, { command: ['/bin/sh', '-c', ''], mounts: [] });
}

async function succeeds(start: Start, job: Pick<Job, 'command' | 'mounts' | 'offline'>): Promise<boolean> {
  const run = await start({ id: randomUUID(), owner: NO_OWNER, env: {}, ...job });
  run.stdout.resume();
  run.stderr.resume();
  return (await run.exited).code === 0;
}
