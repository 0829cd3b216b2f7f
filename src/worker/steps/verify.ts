import type { Mount } from '../../config/config.ts';
import { lastLines } from '../../runs/excerpt.ts';
import { oneLine } from '../../text/plain.ts';
import type { Outcome } from '../outcome.ts';
import { progressOf } from '../progress.ts';
import type { Site } from '../shift.ts';
import { type Attempt, save, scrubberFor } from './context.ts';
import { describeExit, type Finished, type Ran, run } from './run.ts';

type Verify = NonNullable<Site['verify']>;

const NOT_FOUND = 127;

/** Passes only when the verify command passed on the very commit that the branch ends at. */
export async function verify(attempt: Attempt): Promise<Outcome | undefined> {
  const { verify: check } = attempt.site;
  if (!check) return undefined;
  attempt.onStep('verifying');
  attempt.facts.verifyCommand = scrubberFor(attempt)(check.command);
  return round(attempt, check, true);
}

async function round(attempt: Attempt, check: Verify, first: boolean): Promise<Outcome | undefined> {
  const { shift, worktree, facts, entry } = attempt;
  const before = worktree.tip;
  const ran = await runIn(attempt, check, worktree.path, await worktree.fence('verify', check.sandbox));
  facts.verifyOutput = ran.output;
  facts.verifyExitCode = ran.cutShort ? undefined : ran.run.exit.code;
  if (ran.cutShort?.kind === 'unstoppable') return ran.cutShort;

  // A formatter's changes are kept once. Half an edit is not, nor are changes that never settle.
  const keepChanges = first && !ran.cutShort && !ran.run.exit.signal;
  const trouble = await save(attempt, keepChanges ? 'tracked' : 'discard', 'Apply the changes made by verify');
  if (ran.cutShort) return ran.cutShort;
  if (trouble) return trouble;
  if (worktree.tip === before) return ran.run.result.ok ? undefined : judgeFailure(attempt, check, ran.run);

  const progress = progressOf(shift, entry.task.id);
  const { session, finished } = progress.read() ?? {};
  progress.write({ session, finished: finished && { ...finished, to: worktree.tip } });
  if (facts.commits.length === 0)
    return { kind: 'no-commits', reason: "The verify command removed the agent's commits." };
  facts.notes.push('The verify command changed tracked files. They were committed, and it ran once more.');
  return round(attempt, check, false);
}

async function judgeFailure(attempt: Attempt, check: Verify, { exit, output }: Finished): Promise<Outcome> {
  const { site, worktree, facts } = attempt;
  const lastLine = oneLine(lastLines(output, 1), 300);
  if (exit.code === NOT_FOUND) {
    const onBase = await site.worktrees.withCheckout(worktree.base, check.sandbox, (workspace, fence) =>
      runIn(attempt, check, workspace, fence),
    );
    if (onBase.cutShort) return onBase.cutShort;
    if (onBase.run.exit.code === NOT_FOUND) {
      const fix = `Make it available in ${check.sandbox.description}, or correct the command.`;
      return {
        kind: 'machine-fault',
        reason: `The verify command needs a program that is missing, on the base too (${lastLine}). ${fix}`,
      };
    }
  }
  const reason = `The verify command \`${oneLine(facts.verifyCommand ?? '')}\` ${describeExit(exit)}${lastLine ? `: ${lastLine}` : '.'}`;
  return { kind: 'verify-failed', reason, evidence: `${describeExit(exit)} ${output}` };
}

function runIn(attempt: Attempt, { command, sandbox }: Verify, workspace: string, fence: Mount[]): Promise<Ran> {
  const { env, mounts } = attempt.site.agent.shared;
  const launch = { command: ['sh', '-c', command], env, workspace, mounts: [...mounts, ...fence] };
  return run(attempt, { kind: 'verify', title: command, sandbox, launch });
}
