import type { AgentFault } from '../../agents/agent.ts';
import { faultInError } from '../../agents/faults.ts';
import { lastLines } from '../../runs/excerpt.ts';
import { oneLine } from '../../text/plain.ts';
import type { Outcome } from '../outcome.ts';
import type { Workbench } from './context.ts';
import { describeExit, type Finished, lacksScript } from './run.ts';

type Heard = Pick<Workbench, 'site' | 'facts'>;

/** After a turn that failed. The agent's last words are in the facts. */
export function judgeFailure(attempt: Heard, { result, exit, spoke, output }: Finished): Outcome {
  const { summary } = attempt.facts;
  const fault = result.fault ?? (spoke || exit.signal ? undefined : faultInError(summary));
  if (fault) return judgeFault(attempt, fault);
  if (!spoke && lacksScript(output) && !output.trim().includes('\n')) {
    const { name } = attempt.site.agent;
    return {
      kind: 'machine-fault',
      reason: `${name} could not start (${oneLine(output)}). Check agents.${name}.command and its mounts.`,
    };
  }
  const what = spoke ? 'reported an error' : exit.code === 0 ? 'left before its turn had ended' : describeExit(exit);
  return { kind: 'agent-failed', reason: `The agent ${what}.${lastWords(summary)}` };
}

export function judgeFault({ site, facts }: Heard, fault: AgentFault): Outcome {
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

export function lastWords(summary: string): string {
  return summary.trim() ? ` It said: ${oneLine(lastLines(summary, 5).slice(-600), 600)}` : '';
}
