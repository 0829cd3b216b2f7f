import type { AgentFault } from '../../agents/agent.ts';
import { faultInError } from '../../agents/faults.ts';
import { limitNotice } from '../../agents/limits.ts';
import { lastLines } from '../../runs/excerpt.ts';
import { digest } from '../../text/digest.ts';
import { oneLine } from '../../text/plain.ts';
import type { Outcome } from '../outcome.ts';
import { type Progress, progressOf, sessionDirectory } from '../progress.ts';
import { describe, promptFor } from '../prompt.ts';
import { type Attempt, save, scrubberFor } from './context.ts';
import { describeExit, type Finished, type Ran, run } from './run.ts';

/** Has the agent take its turn, unless it finished one before an interruption, and judges what came of it. */
export async function runAgent(attempt: Attempt): Promise<Outcome | undefined> {
  const { shift, claim, worktree, facts } = attempt;
  const progress = progressOf(shift, claim.task.id);
  const { finished, session } = progress.read() ?? {};
  if (finished?.brief === digest(describe(claim.task)) && (finished.to ?? worktree.tip) === worktree.tip) {
    facts.summary = finished.summary;
    shift.emit({ type: 'notice', text: `The agent had finished ${claim.task.key} already` });
    return judgeWork(attempt, finished.from);
  }

  attempt.onStep('agent_running');
  const from = worktree.tip;
  const resume = session?.agent === attempt.site.agent.name ? session.id : undefined;
  const turn = await takeTurn(attempt, resume);
  // A login may have been refreshed during the turn, and its new token printed.
  facts.summary = scrubberFor(attempt)(turn.cutShort ? lastLines(turn.output, 40) : turn.run.result.message);
  if (turn.cutShort?.kind === 'unstoppable') return turn.cutShort;

  const trouble = await save(attempt, 'all', oneLine(claim.task.title));
  if (turn.cutShort) return turn.cutShort.kind === 'cancelled' ? turn.cutShort : (trouble ?? turn.cutShort);
  if (trouble) return trouble;
  if (turn.run.result.fault?.kind === 'session-lost' && resume) {
    progress.write({});
    return runAgent(attempt);
  }
  return turn.run.result.ok ? judgeWork(attempt, from) : judgeFailure(attempt, turn.run);
}

async function takeTurn(attempt: Attempt, resume: string | undefined): Promise<Ran> {
  const { shift, site, claim, entry, worktree, facts } = attempt;
  const { agent, sandbox } = site;
  const { task } = claim;
  const progress = progressOf(shift, task.id);
  const continued = facts.commits.length > 0;
  const prompt = promptFor({ task, branch: entry.branch, verify: site.verify?.command, continued, resumed: !!resume });
  const fence = await worktree.fence('agent');
  const place = { workspace: worktree.path, sessionDirectory: sessionDirectory(shift, task.id) };
  const { converse, cleanUp, mounts, ...launch } = await agent.turn({ ...place, prompt, resume }, sandbox);
  const note = (change: Progress): void => progress.write({ ...progress.read(), ...change });
  note({ finished: undefined });
  return run(
    attempt,
    {
      kind: 'agent',
      title: agent.name,
      sandbox,
      converse,
      launch: { ...launch, workspace: worktree.path, mounts: [...mounts, ...fence] },
    },
    (event) => {
      if (event.type === 'session') note({ session: { id: event.id, agent: agent.name } });
      if (event.type !== 'turn-ended' || !event.result.ok || event.result.fault) return;
      note({ finished: { summary: event.result.message, brief: digest(describe(task)), from: worktree.tip } });
    },
  ).finally(cleanUp);
}

/** After a turn that the agent calls a success. */
function judgeWork(attempt: Attempt, from: string): Outcome | undefined {
  const { shift, claim, worktree, facts } = attempt;
  const progress = progressOf(shift, claim.task.id);
  const { session, finished } = progress.read() ?? {};
  const limit = worktree.tip === from ? limitNotice(facts.summary) : undefined;
  const stands = !limit && facts.commits.length > 0;
  progress.write({ session, finished: stands && finished ? { ...finished, to: worktree.tip } : undefined });
  if (limit) return judgeFault(attempt, limit);
  return stands ? undefined : { kind: 'no-commits', reason: `The agent made no commits.${lastWords(facts.summary)}` };
}

function judgeFailure(attempt: Attempt, { result, exit, spoke }: Finished): Outcome {
  const { summary } = attempt.facts;
  const fault = result.fault ?? (spoke || exit.signal ? undefined : faultInError(summary));
  if (fault) return judgeFault(attempt, fault);
  const what = spoke ? 'reported an error' : exit.code === 0 ? 'left before its turn had ended' : describeExit(exit);
  return { kind: 'agent-failed', reason: `The agent ${what}.${lastWords(summary)}` };
}

function judgeFault({ site, facts }: Attempt, fault: AgentFault): Outcome {
  const { name } = site.agent;
  const { profile } = site.config;
  const said = oneLine(lastLines(facts.summary, 3), 500);
  switch (fault.kind) {
    case 'usage-limit':
      return { kind: 'usage-limit', reason: `${name} has reached its usage limit: ${said}`, resetsAt: fault.resetsAt };
    case 'login': {
      const command = `vp login ${name}${profile === 'default' ? '' : ` --profile ${profile}`}`;
      return {
        kind: 'login-fault',
        reason: `${name} could not authenticate (${said}). Check its key, or run: ${command}`,
      };
    }
    case 'credit':
      return { kind: 'login-fault', reason: `${name} has no credit left (${said}). Add some to its account.` };
    case 'provider':
      return {
        kind: 'login-fault',
        reason: `${name} cannot reach its model (${said}). Check the network and the provider's status.`,
      };
    case 'init':
      return { kind: 'machine-fault', reason: facts.summary };
    case 'budget':
      return { kind: 'agent-failed', reason: `${name} stopped at its budget.` };
    case 'session-lost':
      return { kind: 'agent-failed', reason: `The agent lost its session.${lastWords(facts.summary)}` };
  }
}

function lastWords(summary: string): string {
  return summary.trim() ? ` It said: ${oneLine(lastLines(summary, 5).slice(-600), 600)}` : '';
}
