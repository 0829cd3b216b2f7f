import { granted } from '../../config/grants.ts';
import { lastLines } from '../../runs/excerpt.ts';
import { type RunEvent, type RunRequest, type RunResult, supervise } from '../../runs/supervisor.ts';
import type { Exit } from '../../sandbox/sandbox.ts';
import { formatDuration } from '../../text/duration.ts';
import { oneLine } from '../../text/plain.ts';
import type { Enclosure } from '../../workspaces/worktree.ts';
import { diskProblem } from '../disk.ts';
import type { Outcome } from '../outcome.ts';
import type { Check } from '../shift.ts';
import { type Rig, scrubberFor } from './context.ts';

export type Finished = Extract<RunResult, { ended: 'itself' }>;

/** A run that reached its own end, or the outcome that cut it short. */
export type Ran = { output: string } & ({ run: Finished; cutShort?: never } | { cutShort: Outcome });

/** Supervises one run of an attempt, and tells the worker's listeners about it. */
export async function run(
  attempt: Rig,
  request: Pick<RunRequest, 'id' | 'origin' | 'kind' | 'title' | 'sandbox' | 'launch' | 'converse'>,
  listener?: (event: RunEvent) => void,
): Promise<Ran> {
  const { shift, site, worktree, signal } = attempt;
  const { store, owner, emit } = shift;
  const { kind, sandbox } = request;
  const { env, mounts } = granted(site.config.grants, kind);
  const launch = {
    ...request.launch,
    env: { ...env, ...request.launch.env },
    mounts: [...mounts, ...request.launch.mounts],
  };
  const task = attempt.entry.task.key;
  const scrub = scrubberFor(attempt);
  const { idleTimeoutMs } = shift.options;

  function onEvent(event: RunEvent): void {
    listener?.(event);
    if (event.type === 'started') {
      emit({
        type: 'run-started',
        task,
        run: event.id,
        kind,
        title: scrub(request.title),
        sandbox: sandbox.description,
      });
    } else if (event.type === 'output') emit({ type: event.tool ? 'action' : 'output', task, text: event.text });
    else if (event.type === 'silent')
      emit({ type: 'notice', text: `${task || kind}: no output for ${formatDuration(event.ms)}` });
  }

  const result = await supervise(
    { store, owner, config: site.config },
    { ...request, launch, taskKey: task || null, scrub, signal, idleTimeoutMs, onEvent },
  );
  const { output } = result;
  const cutShort = (outcome: Outcome): Ran => ({ output, cutShort: outcome });
  switch (result.ended) {
    case 'aborted':
      return cutShort(signal.reason as Outcome);
    case 'cancelled':
      return cutShort({ kind: 'run-cancelled', reason: `Run ${result.id} was cancelled with vp task cancel.` });
    case 'silent':
      return cutShort({
        kind: 'timed-out',
        reason: `The ${kind} run printed nothing for ${formatDuration(idleTimeoutMs ?? 0)}.`,
      });
    case 'never':
      return cutShort({
        kind: 'unstoppable',
        reason: `Run ${result.id} could not be stopped. ${task ? `${task} is held for the rest of its lease.` : 'End its processes by hand.'}`,
      });
    case 'itself': {
      const full = !result.result.ok && diskProblem([worktree.path, store.directory]);
      if (!full) return { output, run: result };
      store.spendReserve();
      return cutShort({ kind: 'machine-fault', reason: full });
    }
  }
}

/** Runs setup or verify, which get the agent's variables and mounts but not its login. */
export function runCommand(
  bench: Rig,
  kind: 'setup' | 'verify',
  { command, sandbox }: Check,
  place: Enclosure,
  remark = '',
): Promise<Ran> {
  const { env, mounts } = bench.site.agent.shared;
  const launch = { ...place, command: ['sh', '-c', command], env, mounts: [...mounts, ...place.mounts] };
  return run(bench, { kind, title: command + remark, sandbox, launch });
}

export function describeFailure(kind: 'setup' | 'verify', command: string, ran: Ran): string {
  // Test runners end with a timing or a blank, a few lines after the news.
  const lines = lastLines(ran.output, 10).split('\n');
  const lastLine = oneLine(lines.findLast((line) => /\b(fail|error)/i.test(line)) ?? lines.at(-1) ?? '', 300);
  const how = ran.cutShort ? 'was ended' : describeExit(ran.run.exit);
  return `The ${kind} command \`${oneLine(command)}\` ${how}${lastLine ? `: ${lastLine.replace(/[^.!?]$/, '$&.')}` : '.'}`;
}

/** The shell's codes for a missing or unrunnable program, and interpreters' words for a missing script. */
export function couldNotStart({ exit, output }: Finished): boolean {
  return [126, 127].includes(exit.code) || (exit.code !== 0 && lacksScript(output));
}

export function lacksScript(output: string): boolean {
  return /^\s*(\S*sh: (\d+: )?(cannot|can't) open |\S*python[\d.]*: can't open file |npm (error|ERR!) Missing script)/i.test(
    output,
  );
}

export function describeExit({ code, signal }: Exit): string {
  return signal ? `was killed by ${signal}` : `exited with code ${code}`;
}
