import { formatDuration } from '../text/duration.ts';
import type { Waiting } from './trigger.ts';

export const NO_EVENT_CODE = 64;
export const TIMED_OUT_CODE = 124;

/** 64 is also the usual code for a usage error, so it means "no event" only beside this line. */
export const NO_EVENT_LINE = /^[ \t]*(vp|avibe)-watch: no-event[ \t\r]*$/m;

/** How one cycle of a waiter ended. */
export type Cycle = { marked: boolean } & ({ exitCode: number } | { timedOutAfterMs: number });

export type Verdict = { kind: 'event' | 'retry' | 'no-event' } | { kind: 'broken'; how: string };

export function judge(cycle: Cycle, { forever, retryExitCodes }: Pick<Waiting, 'forever' | 'retryExitCodes'>): Verdict {
  const code = 'exitCode' in cycle ? cycle.exitCode : TIMED_OUT_CODE;
  if (code === 0) return { kind: 'event' };
  if (retryExitCodes.includes(code)) return { kind: 'retry' };
  if (code === NO_EVENT_CODE && cycle.marked) return { kind: forever ? 'retry' : 'no-event' };
  if ('timedOutAfterMs' in cycle)
    return { kind: 'broken', how: `timed out after ${formatDuration(cycle.timedOutAfterMs)}` };
  const hint = code === NO_EVENT_CODE ? ', without the line "vp-watch: no-event"' : '';
  return { kind: 'broken', how: `exited with code ${code}${hint}` };
}
