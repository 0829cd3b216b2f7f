import { once } from 'node:events';
import type { Console } from '../../board/runners/console.ts';
import { HEARTBEAT_SECONDS, isLive, type MachineRun, type WorkspaceAction } from '../../board/runners/records.ts';
import { EXIT } from '../../errors.ts';
import { Latch } from '../../store/latch.ts';
import { plain } from '../../text/plain.ts';
import { persist } from '../../worker/patience.ts';
import { print, printJson, warn } from '../output.ts';

const PATIENCE_MS = 300_000;

/** Repeats a request through an outage. Each order has an id, so that repeating it is safe too. */
export function patiently<Result>(work: () => Promise<Result>, ms = PATIENCE_MS): Promise<Result> {
  const stop = new AbortController().signal;
  return persist({ ms, stop, afterStopMs: 0, emit: (event) => event.type === 'notice' && warn(event.text) }, work);
}

/** Looks again at each change, until `look` gives something. */
export async function until<Result>(
  desk: Console,
  subject: MachineRun | WorkspaceAction,
  look: () => Promise<Result | undefined>,
): Promise<Result> {
  const ending = new AbortController();
  const changed = new Latch();
  try {
    await desk.watch(subject, changed.set, ending.signal);
    for (;;) {
      const result = await patiently(look);
      if (result !== undefined) return result;
      // A machine that falls silent tells nobody.
      await changed.wait(HEARTBEAT_SECONDS * 1000);
    }
  } finally {
    ending.abort();
  }
}

/** Returns a function that prints what the transcript has gained, and tells whether it has ended. */
export function transcriptPrinter(desk: Console, { id }: MachineRun): () => Promise<boolean> {
  let cursor = '0-0';
  return async () => {
    for (;;) {
      const window = await desk.transcript(id, cursor);
      if (window.text && !process.stdout.write(plain(window.text))) await once(process.stdout, 'drain');
      cursor = window.cursor;
      if (window.ended || !window.text) return window.ended;
    }
  };
}

/** Prints a run's transcript until it ends, unless `json`. Exits 1 unless it completed. */
export async function followRun(desk: Console, run: MachineRun, json = false): Promise<void> {
  const printMore = transcriptPrinter(desk, run);
  let said: string | undefined;
  const ended = await until(desk, run, async () => {
    const now = await desk.run(run.id);
    const isQuiet = now.status === 'running' || (now.status === 'queued' && !now.detail && said !== undefined);
    const state = isQuiet ? undefined : describe(now);
    if (!json) await printMore();
    if (!json && state && state !== said) warn(state);
    said = state;
    return isLive(now) ? undefined : now;
  });
  if (json) printJson(ended);
  if (ended.status !== 'completed') process.exitCode = EXIT.error;
}

/** Says that a run was ordered, or follows it. */
export async function announce(
  desk: Console,
  run: MachineRun,
  flags: { follow?: boolean; json?: boolean },
): Promise<void> {
  if (flags.follow) return followRun(desk, run, flags.json);
  if (flags.json) return printJson(run);
  print(run.id);
  warn(`${describe(run)}\nFollow it with: vp console logs --follow ${run.id}`);
}

export function describe({ id, status, detail, machine }: MachineRun): string {
  const state = {
    queued: 'is queued',
    running: 'is running',
    waiting: 'waits for a person',
    'needs-input': 'needs input',
    completed: 'completed',
    failed: 'failed',
    cancelled: 'was cancelled',
  }[status];
  return `Run ${id}${machine ? ` on ${machine}` : ''} ${state}${detail && status !== 'completed' ? `: ${detail}` : '.'}`;
}
