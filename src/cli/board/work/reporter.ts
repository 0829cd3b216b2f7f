import type { Usage } from '../../../agents/agent.ts';
import { addUsage, NO_USAGE } from '../../../agents/usage.ts';
import type { Mode } from '../../../board/records.ts';
import { oneLine } from '../../../text/plain.ts';
import { localTime } from '../../../text/time.ts';
import { describeUsage } from '../../../worker/budget.ts';
import type { Disposition, WorkerEvent } from '../../../worker/events.ts';
import { print, printJson } from '../../output.ts';
import { type Line, linesOf } from './lines.ts';

export interface Reporter {
  show(event: WorkerEvent): void;
  /** Prints the summary. */
  close(): void;
}

/** Where lines go. `track` sees every event first. */
export interface Display {
  track?(event: WorkerEvent): void;
  write(line: Line): void;
  close?(): void;
}

const TALLIES: Partial<Record<Disposition, 'handedOver' | 'approved' | 'sentBack'>> = {
  'handed-over': 'handedOver',
  approved: 'approved',
  rejected: 'sentBack',
};

const CRON: Display = { write: ({ text }) => print(`${localTime(Date.now())} ${text}`) };

export async function createReporter(flags: {
  json?: boolean;
  quiet?: boolean;
  poll?: number;
  mode?: Mode;
  land?: boolean;
}): Promise<Reporter> {
  const live = process.stdout.isTTY && !flags.json && !flags.quiet && process.env.TERM !== 'dumb';
  const display = live ? (await import('./terminal.ts')).terminal() : CRON;
  const tally = { handedOver: 0, approved: 0, sentBack: 0, gaveBack: 0, landed: 0 };
  let usage: Usage | undefined;
  let connected = false;

  function send(event: object, lines: Line[]): void {
    if (flags.json) printJson({ time: new Date().toISOString(), ...event }, 0);
    else for (const line of lines) display.write(line);
  }

  return {
    show(event) {
      display.track?.(event);
      connected ||= event.type === 'connected';
      if (event.type === 'ended') tally[TALLIES[event.disposition] ?? 'gaveBack']++;
      if (event.type === 'landed') tally.landed++;
      if (event.type === 'ended' && event.usage) usage = addUsage(usage ?? NO_USAGE, event.usage);
      if (event.type === 'output' || (flags.quiet && !isNews(event))) return;
      send(
        event.type === 'action' ? { ...event, text: oneLine(event.text, 500) } : event,
        linesOf(event, flags.poll !== undefined),
      );
    },
    close() {
      display.close?.();
      const { handedOver, approved, sentBack, gaveBack, landed } = tally;
      if (!connected || (flags.quiet && Object.values(tally).every((amount) => amount === 0))) return;
      const landings = flags.land || landed > 0 ? `, landed ${landed}` : '';
      const [counts, text] =
        flags.mode === 'review'
          ? [{ approved, sentBack, gaveBack }, `Approved ${approved} task(s), sent back ${sentBack}, left ${gaveBack}.`]
          : [{ handedOver, landed, gaveBack }, `Handed over ${handedOver} task(s)${landings}, gave back ${gaveBack}.`];
      send({ type: 'summary', ...counts, usage }, [
        ...(usage ? [{ text: describeUsage(usage) }] : []),
        { text, tone: 'strong' },
      ]);
    },
  };
}

function isNews(event: WorkerEvent): boolean {
  const news = ['claimed', 'ended', 'notice', 'asked', 'settled', 'pull-request', 'landed', 'sent-back', 'not-landed'];
  return news.includes(event.type) || (event.type === 'paused' && !event.known);
}
