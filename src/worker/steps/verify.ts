import { oneLine } from '../../text/plain.ts';
import type { Outcome } from '../outcome.ts';
import type { Check } from '../shift.ts';
import { type Bench, type Rig, save, scrubberFor } from './context.ts';
import { furnish } from './furnish.ts';
import { couldNotStart, describeFailure, type Ran, runCommand } from './run.ts';

/** Passes only when the verify command passed on the very commit that the branch ends at. */
export async function verify(bench: Bench, check: Check, first = true): Promise<Outcome | undefined> {
  const { site, worktree, facts } = bench;
  const before = worktree.tip;
  facts.verifyCommand = scrubberFor(bench)(check.command);
  const setup = await furnish(bench, worktree, check.sandbox);
  if (setup) return setup.cutShort ?? failure(bench, 'setup', site.setup ?? '', setup);

  const fence = await worktree.fence('verify', { sandbox: check.sandbox, pristine: site.setup !== undefined });
  const ran = await runCommand(bench, 'verify', check, fence);
  noteRun(bench, ran);
  if (ran.cutShort?.kind === 'unstoppable') return ran.cutShort;

  // A formatter's changes are kept once. Half an edit is not, nor are changes that never settle.
  const keepChanges = first && !ran.cutShort && !ran.run.exit.signal;
  const trouble = await save(bench, keepChanges ? 'tracked' : 'discard', 'Apply the changes made by verify');
  if (ran.cutShort) return ran.cutShort;
  if (trouble) return trouble;
  if (worktree.tip !== before) {
    if (facts.commits.length === 0)
      return { kind: 'no-commits', reason: "The verify command removed the agent's commits." };
    facts.notes.push('The verify command changed tracked files. They were committed, and it ran once more.');
    return verify(bench, check, false);
  }
  if (ran.run.result.ok) return undefined;
  const failed = failure(bench, 'verify', check.command, ran);
  return (await missingOnBaseToo(bench, check, ran)) ?? failed;
}

/** Runs setup and verify on a commit as it stands, in a throw-away checkout. Returns the run that decided it. */
export function verifyCommit(
  bench: Rig,
  check: Check,
  commit: string,
  remark: string = commit === bench.worktree.base ? ' (on the base)' : '',
): Promise<Ran & { kind: 'setup' | 'verify' }> {
  return bench.site.worktrees.withScratch(commit, check.sandbox, async (scratch) => {
    const setup = await furnish(bench, scratch, check.sandbox);
    if (setup) return { ...setup, kind: 'setup' };
    return { ...(await runCommand(bench, 'verify', check, await scratch.fence('verify'), remark)), kind: 'verify' };
  });
}

export async function missingOnBaseToo(bench: Rig, check: Check, ran: Ran): Promise<Outcome | undefined> {
  if (ran.cutShort || !couldNotStart(ran.run)) return undefined;
  const onBase = await verifyCommit(bench, check, bench.worktree.base);
  if (onBase.cutShort) return onBase.cutShort;
  if (!couldNotStart(onBase.run)) return undefined;
  const said = oneLine(onBase.output.trimEnd().split('\n').slice(-3).join(' '), 300);
  const fix = `Make it available in ${check.sandbox.description}, install it with --setup, or correct the command.`;
  return {
    kind: 'machine-fault',
    reason: `The verify command needs a program that is missing or cannot run, on the base too (${said}). ${fix}`,
  };
}

export function failure(
  bench: Rig & Pick<Bench, 'facts'>,
  what: 'setup' | 'verify',
  command: string,
  ran: Ran,
): Outcome {
  noteRun(bench, ran);
  const reason = describeFailure(what, scrubberFor(bench)(command), ran);
  return { kind: 'verify-failed', reason, evidence: `${bench.facts.verifyExitCode} ${ran.output}` };
}

export function noteRun({ facts }: Pick<Bench, 'facts'>, ran: Ran): void {
  facts.verifyOutput = ran.output;
  facts.verifyExitCode = ran.cutShort ? undefined : ran.run.exit.code;
}
