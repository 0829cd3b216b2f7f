import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Converse } from '../agents/agent.ts';
import { messageOf, UserError } from '../errors.ts';
import { Excerpt } from '../runs/excerpt.ts';
import { newRunId, removeRuns } from '../runs/records.ts';
import type { RunRequest, RunResult } from '../runs/supervisor.ts';
import type { Store } from '../store/store.ts';
import type { Scrub } from '../text/redact.ts';
import type { CommandSpec } from './fire.ts';
import { readTrigger, setState } from './records.ts';
import type { Trigger } from './trigger.ts';
import { judge, NO_EVENT_LINE, type Verdict } from './verdict.ts';
import { acceptEvent, stopBroken } from './watches.ts';

/** Where a command runs, made ready: a directory on the host, or a checkout in a sandbox. */
export interface Stage {
  scrub: Scrub;
  /** Runs the command under the supervisor. `folder` is shown to it as VP_WATCH_DIR. */
  run(
    request: Pick<RunRequest<'command' | 'waiter'>, 'id' | 'kind' | 'signal' | 'converse'> & {
      env?: Record<string, string>;
      folder?: string;
    },
  ): Promise<RunResult>;
}

export type WithStage = <Result>(
  spec: CommandSpec,
  signal: AbortSignal,
  use: (stage: Stage) => Promise<Result>,
) => Promise<Result>;

// A waiter that retries with no delay at all must not spin.
const LEAST_DELAY_MS = 100;

export function watchFolder(store: Store, id: string): string {
  return join(store.directory, 'watches', id);
}

/** Runs a watch's waiter until it has something to say, and records that. After an abort it records nothing. */
export async function keepWatch(
  store: Store,
  watch: Trigger,
  withStage: WithStage,
  signal: AbortSignal,
): Promise<void> {
  const { id, command, waiting, scope, launch, maker } = watch;
  /** Only the ending that wins is written: not after a pause, a change or a removal. */
  const conclude = (write: (current: Trigger) => void): void =>
    store.transaction(() => {
      const current = readTrigger(store, id);
      if (current?.revision === watch.revision) write(current);
    });
  try {
    if (!command || !waiting) throw new UserError('It has no waiter. Give it one with `vp watch update`.');
    await withStage({ command, scope, launch, maker }, signal, async (stage) => {
      for (;;) {
        const { run, verdict, stdout } = await runCycle(store, watch, stage, signal);
        if (verdict?.kind === 'retry') {
          await sleep(Math.max(waiting.retryDelayMs, LEAST_DELAY_MS), undefined, { signal });
        } else if (verdict) {
          return conclude((current) => {
            if (verdict.kind === 'event') acceptEvent(store, current, run.id, stdout);
            else if (verdict.kind === 'broken') stopBroken(store, current, verdict.how, run);
            else setState(store, id, 'finished', 'Its waiter said that there is no event.');
          });
        } else {
          signal.throwIfAborted();
          return conclude(() => setState(store, id, 'paused', 'Its waiter was cancelled with vp task cancel.'));
        }
      }
    });
  } catch (error) {
    if (!signal.aborted) conclude((current) => stopBroken(store, current, `could not run: ${messageOf(error)}`));
  }
}

/** There is no verdict on a waiter that was ended from outside. */
async function runCycle(
  store: Store,
  watch: Trigger,
  stage: Stage,
  outer: AbortSignal,
): Promise<{ run: RunResult; verdict: Verdict | undefined; stdout: string }> {
  outer.throwIfAborted();
  const { command, waiting } = watch as Required<Trigger>;
  const folder = watchFolder(store, watch.id);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const variables = { WATCH_ID: watch.id, WATCH_LAST_DELIVERY: String(watch.deliveries) };
  const env = Object.fromEntries(
    Object.entries(variables).flatMap(([name, value]) => ['VP', 'AVIBE'].map((prefix) => [`${prefix}_${name}`, value])),
  );
  const { converse, heard } = listener(stage.scrub);
  const id = nextRunId(store, watch);

  const cycle = new AbortController();
  const end = (): void => cycle.abort();
  const timer = command.timeoutMs > 0 ? setTimeout(end, command.timeoutMs) : undefined;
  outer.addEventListener('abort', end);
  const run = await stage.run({ id, kind: 'waiter', env, folder, converse, signal: cycle.signal }).finally(() => {
    clearTimeout(timer);
    outer.removeEventListener('abort', end);
  });

  const { marked } = heard;
  const stdout = String(heard.stdout).trimEnd();
  // The signal that stops the daemon may have reached the waiter first. That is no fault of the waiter's.
  if (run.ended === 'cancelled' || (outer.aborted && (run.ended !== 'itself' || run.exit.code !== 0)))
    return { run, verdict: undefined, stdout };
  const how = run.ended === 'itself' ? { exitCode: run.exit.code } : { timedOutAfterMs: command.timeoutMs };
  return { run, verdict: judge({ ...how, marked }, waiting), stdout };
}

/** Only the run before this one is kept, so a waiter may retry for ever. */
function nextRunId(store: Store, { id }: Trigger): string {
  const runId = newRunId();
  store.transaction(() => {
    const stale = store.get<{ quietRunId: string | null }>('SELECT quietRunId FROM triggers WHERE id = ?', id);
    if (stale?.quietRunId) removeRuns(store, [stale.quietRunId]);
    store.run('UPDATE triggers SET quietRunId = waiterRunId, waiterRunId = ? WHERE id = ?', runId, id);
  });
  return runId;
}

function listener(scrub: Scrub): { converse: Converse; heard: { stdout: Excerpt; marked: boolean } } {
  const heard = { stdout: new Excerpt(), marked: false };
  const converse: Converse = (stdin) => {
    stdin.end();
    const readError = (text: string): { type: 'text'; text: string }[] => {
      heard.marked ||= NO_EVENT_LINE.test(text);
      return [{ type: 'text', text }];
    };
    const read: typeof readError = (text) => {
      heard.stdout.add(`${scrub(text)}\n`);
      return readError(text);
    };
    return { structured: false, read, readError };
  };
  return { converse, heard };
}
