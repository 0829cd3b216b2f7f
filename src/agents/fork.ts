import { existsSync } from 'node:fs';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Invocation, TurnRequest } from './agent.ts';
import { historyOf } from './home.ts';

// What cannot be copied shows as a lost session.
const COPY_THEN_RUN = 'cp -RP "$1/." "$2" >&2; shift 2; exec "$@"';

/** Gives a fork a copy of its source's history. The sandbox makes it: a live source could lead the host astray by a link. */
export function withForkedHistory(
  { forkFrom, sessionDirectory }: TurnRequest,
  sandbox: Sandbox,
  invocation: Invocation,
): Invocation {
  const source = forkFrom && { source: historyOf(forkFrom).source, target: '/vp/forked', writable: false };
  if (!source || !existsSync(source.source)) return invocation;
  const paths = [source, historyOf(sessionDirectory)].map((mount) => sandbox.pathOf(mount));
  return {
    ...invocation,
    command: ['sh', '-c', COPY_THEN_RUN, 'fork', ...paths, ...invocation.command],
    mounts: [...invocation.mounts, source],
  };
}
