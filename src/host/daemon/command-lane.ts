import { begin, CANCELLED, type Ending, endRun, timedOut } from '../../runs/queue/states.ts';
import { type Run, readRun } from '../../runs/records.ts';
import type { RunResult } from '../../runs/supervisor.ts';
import type { Outcome } from '../../worker/outcome.ts';
import { withTimeLimit } from '../../worker/time-limit.ts';
import { executeCommand } from './commands.ts';
import type { DaemonContext } from './context.ts';
import type { Jobs } from './jobs.ts';

const MOST_AT_ONCE = 32;

const NEXT = `SELECT id, triggerId FROM runs INDEXED BY runs_queued WHERE status = 'queued' AND kind = 'command'
  AND (triggerId IS NULL OR triggerId NOT IN (SELECT value FROM json_each(?))) ORDER BY rowid LIMIT 1`;

/** Commands, which take no profile and never wait behind an agent. Those of one trigger run one at a time. */
export class CommandLane {
  readonly #context: DaemonContext;
  readonly #jobs: Jobs;
  /** The trigger of each live run. */
  readonly #live = new Map<string, string | null>();

  constructor(context: DaemonContext, jobs: Jobs) {
    this.#context = context;
    this.#jobs = jobs;
  }

  fill(): void {
    const { store, owner } = this.#context;
    while (this.#live.size < MOST_AT_ONCE) {
      const busy = JSON.stringify([...this.#live.values()].filter(Boolean));
      const next = store.get<Pick<Run, 'id' | 'triggerId'>>(NEXT, busy);
      if (!next) return;
      const { id, triggerId } = next;
      if (!begin(store, id, owner.id)) continue;
      this.#live.set(id, triggerId);
      const work = async (signal: AbortSignal): Promise<void> =>
        void endRun(store, id, await this.#execute(readRun(store, id) as Run, signal));
      this.#jobs.start(id, work, () => this.#live.delete(id));
    }
  }

  #execute(run: Run, stop: AbortSignal): Promise<Ending> {
    return withTimeLimit(stop, run.timeoutMs ?? Number.POSITIVE_INFINITY, async (signal) => {
      const interrupted = (): Ending => {
        const { kind, reason } = signal.reason as Outcome;
        if (kind === 'timed-out') return { status: 'failed', detail: timedOut(run.timeoutMs ?? 0) };
        return { status: 'cancelled', detail: reason };
      };
      try {
        const result = await executeCommand(this.#context, run, signal);
        return result.ended === 'aborted' ? interrupted() : endingOf(result);
      } catch (error) {
        if (signal.aborted) return interrupted();
        throw error;
      }
    });
  }
}

function endingOf(run: RunResult): Ending {
  if (run.ended === 'cancelled') return CANCELLED;
  if (run.ended !== 'itself') return { status: 'failed', detail: 'It could not be stopped.' };
  return { status: run.result.ok ? 'completed' : 'failed', detail: run.result.message, exitCode: run.exit.code };
}
