import { EXIT, messageOf, UserError } from '../../../errors.ts';
import { accept } from '../../../host/accept.ts';
import type { Desk } from '../../../host/handed-over.ts';
import type { LandingEvent } from '../../../worker/landing/landing.ts';
import { requireAllowed } from '../../allow.ts';
import { createReporter } from '../work/reporter.ts';
import type { MorningFlags } from './flags.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Accepts one card, showing how it goes, and says how it ended. Only an interruption rejects. */
export async function acceptAndShow(
  desk: Desk & { flags: MorningFlags },
  key: string,
  seen?: string,
): Promise<LandingEvent['type']> {
  const reporter = await createReporter(desk.flags);
  const stopping = new AbortController();
  const { signal } = stopping;
  const stop = (): void => stopping.abort({ kind: 'stopped', reason: 'Interrupted.' });
  // Once, so that a second Ctrl+C leaves at once.
  for (const name of SIGNALS) process.once(name, stop);
  try {
    const ending = await accept(desk, { key, seen, signal, emit: reporter.show, requireAllowed }).catch(
      (error: unknown): LandingEvent | undefined =>
        signal.aborted ? undefined : { type: 'not-landed', task: key, reason: messageOf(error) },
    );
    if (ending) reporter.show(ending);
    if (ending && !signal.aborted) return ending.type;
    throw new UserError(`Interrupted.${ending ? '' : ` To carry on: vp board accept ${key}`}`, EXIT.interrupted);
  } finally {
    for (const name of SIGNALS) process.off(name, stop);
    reporter.close();
  }
}
