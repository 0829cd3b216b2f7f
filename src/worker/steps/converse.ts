import type { TurnRequest } from '../../agents/agent.ts';
import type { Mount } from '../../config/config.ts';
import { briefingFor } from '../../runs/briefing.ts';
import { newRunId } from '../../runs/records.ts';
import { noteConversation } from '../../runs/sessions/source.ts';
import { keepVariables, releaseVariables } from '../../runs/sessions/variables.ts';
import type { RunEvent } from '../../runs/supervisor.ts';
import type { Worktree } from '../../workspaces/worktree.ts';
import { Liaison, type Told } from '../contact/liaison.ts';
import { Meter } from '../meter.ts';
import type { Outcome } from '../outcome.ts';
import type { Attempt, Rig } from './context.ts';
import type { Ran } from './run.ts';
import { speak } from './speak.ts';

export type Turn = Ran & { told: Told };

/** Runs one turn of the agent behind a new fence, within the budgets. The caller saves or abandons the run. */
export async function converse(
  attempt: Omit<Attempt, 'worktree'> & Rig,
  worktree: Worktree,
  { mounts = [], ...request }: Pick<TurnRequest, 'prompt' | 'resume' | 'sessionDirectory'> & { mounts?: Mount[] },
  listener?: (event: RunEvent, told: Told) => void,
): Promise<Turn> {
  const { shift, site, entry } = attempt;
  const meter = new Meter(shift, entry);
  const enclosure = await worktree.fence('agent');
  if (meter.overspent.aborted) return { output: '', cutShort: meter.overspent.reason as Outcome, told: {} };
  const runId = newRunId();
  const scope = { board: shift.board.id, project: shift.project.key, repository: site.root };
  const { provider, parallel, permissions = site.config.permissions } = shift.options;
  const liaison = new Liaison(attempt, { runId, scope, permissions });
  const { desk, services, told } = liaison;
  const { store } = shift;
  // A reviewer judges, and has nothing to delegate or schedule.
  const briefing = entry.review
    ? undefined
    : briefingFor({ store, config: site.config, scope, message: request.prompt });
  const turn = { ...request, briefing, budgetUsd: meter.dollarsLeft, person: desk };
  const signal = AbortSignal.any([attempt.signal, meter.overspent, liaison.parked]);
  const launch = {
    provider,
    parallel,
    permissions,
    overlay: site.launch.overlay,
    worktreeDir: site.worktrees.settings.folder,
    variables: keepVariables(store, site.launch.env),
  };
  const conversation = {
    agent: site.agent.preset ?? site.agent.name,
    backend: site.agent.name,
    model: site.launch.model ?? null,
    reasoningEffort: site.launch.reasoningEffort ?? null,
    base: site.worktrees.settings.base.name,
    directory: request.sessionDirectory,
  };
  const speech = { runId, origin: { scope, branch: entry.branch, launch }, turn, services };
  const place = { ...enclosure, mounts: [...mounts, ...enclosure.mounts] };
  const ran = await speak({ ...attempt, signal }, place, speech, (event) => {
    listener?.(event, told);
    if (event.type === 'started') liaison.live = event.live;
    if (event.type === 'session') noteConversation(store, runId, { ...conversation, nativeId: event.id });
    if (event.type === 'turn-ended' && event.result.usage) meter.read(event.result.usage);
    if (event.type !== 'usage') return;
    meter.read(event.usage);
    // The turn's end may be in the very same read, and finished work is not thrown back.
    queueMicrotask(() => meter.enforce());
  }).finally(async () => {
    await desk.close();
    releaseVariables(store, launch.variables);
  });
  // A turn that ended by itself has no more use for an answer.
  if (!ran.cutShort) await desk.release('withdrawn');
  const stoppedItself = !ran.cutShort && ran.run.result.fault?.kind === 'budget';
  meter.enforce(stoppedItself);
  if (meter.unpriced && !ran.cutShort) {
    const text = `${site.agent.name} gave no cost for its turn, so a budget in dollars cannot count it. Give one in tokens.`;
    shift.emit({ type: 'notice', text });
  }
  return stoppedItself && meter.overspent.aborted
    ? { output: ran.output, cutShort: meter.overspent.reason as Outcome, told }
    : { ...ran, told };
}
