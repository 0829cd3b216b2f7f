import { findPaths } from '../config/paths.ts';
import type { Errand, ErrandFlags } from '../host/errand.ts';
import type { WorkerEvent } from '../worker/events.ts';
import type { Outcome } from '../worker/outcome.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** An errand that shows its runs' output. Until `release`, a first signal stops it in good order. */
export function startErrand(flags: ErrandFlags, say: (text: string) => void): Errand & { release(): void } {
  const interruption = new AbortController();
  function release(): void {
    for (const name of SIGNALS) process.off(name, interrupt);
  }
  function interrupt(): void {
    release();
    interruption.abort({ kind: 'interrupted', reason: 'Interrupted.' } satisfies Outcome);
  }
  function emit(event: WorkerEvent): void {
    if (event.type === 'notice') say(event.text);
    else if (event.type === 'run-started') say(`$ ${event.title}`);
    else if (event.type === 'output') say(event.text.replace(/^(?=.)/gm, '  '));
  }
  for (const name of SIGNALS) process.on(name, interrupt);
  return { paths: findPaths(), flags, signal: interruption.signal, emit, release };
}
