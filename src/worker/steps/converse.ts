import type { TurnRequest } from '../../agents/agent.ts';
import type { RunEvent } from '../../runs/supervisor.ts';
import type { Worktree } from '../../workspaces/worktree.ts';
import { Meter } from '../meter.ts';
import type { Outcome } from '../outcome.ts';
import type { Attempt, Rig } from './context.ts';
import { type Ran, run } from './run.ts';

/** Runs one turn of the agent behind a new fence, within the budgets. The caller saves or abandons the run. */
export async function converse(
  rig: Rig & Pick<Attempt, 'shift' | 'entry'>,
  worktree: Worktree,
  request: Pick<TurnRequest, 'prompt' | 'resume' | 'sessionDirectory'>,
  listener?: (event: RunEvent) => void,
): Promise<Ran> {
  const { agent, sandbox } = rig.site;
  const meter = new Meter(rig.shift, rig.entry);
  const enclosure = await worktree.fence('agent');
  if (meter.overspent.aborted) return { output: '', cutShort: meter.overspent.reason as Outcome };
  const turn = { ...request, workspace: worktree.path, budgetUsd: meter.dollarsLeft };
  const { converse, cleanUp, ...invocation } = await agent.turn(turn, sandbox);
  const launch = { ...invocation, ...enclosure, mounts: [...invocation.mounts, ...enclosure.mounts] };
  const signal = AbortSignal.any([rig.signal, meter.overspent]);
  const ran = await run(
    { ...rig, signal },
    { kind: 'agent', title: agent.name, sandbox, converse, launch },
    (event) => {
      listener?.(event);
      if (event.type === 'turn-ended' && event.result.usage) meter.read(event.result.usage);
      if (event.type !== 'usage') return;
      meter.read(event.usage);
      // The turn's end may be in the very same read, and finished work is not thrown back.
      queueMicrotask(() => meter.enforce());
    },
  ).finally(cleanUp);
  const stoppedItself = !ran.cutShort && ran.run.result.fault?.kind === 'budget';
  meter.enforce(stoppedItself);
  if (meter.unpriced && !ran.cutShort) {
    const text = `${agent.name} gave no cost for its turn, so a budget in dollars cannot count it. Give one in tokens.`;
    rig.shift.emit({ type: 'notice', text });
  }
  return stoppedItself && meter.overspent.aborted
    ? { output: ran.output, cutShort: meter.overspent.reason as Outcome }
    : ran;
}
