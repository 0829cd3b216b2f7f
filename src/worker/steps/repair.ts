import { memory } from '../../store/memory.ts';
import { digest } from '../../text/digest.ts';
import { oneLine } from '../../text/plain.ts';
import type { Outcome } from '../outcome.ts';
import { progressOf } from '../progress.ts';
import type { Check } from '../shift.ts';
import { agentTurn } from './agent.ts';
import type { Attempt, Rig } from './context.ts';
import { verify, verifyCommit } from './verify.ts';

const BASE_VERDICT_MS = 600_000;

/** Verifies the work, and gives each failure back to the agent for as many rounds as are allowed. */
export async function verifyAndRepair(attempt: Attempt): Promise<Outcome | undefined> {
  const { shift, site, facts, entry, signal } = attempt;
  const { verify: check } = site;
  if (!check) return undefined;
  const { repairs } = shift.options;
  for (let round = 1; ; round++) {
    attempt.onStep('verifying');
    const outcome = await verify(attempt, check);
    if (!outcome && round > 1) facts.notes.push(`Round ${round}: verify passed.`);
    if (outcome?.kind !== 'verify-failed') return outcome;
    if (repairs > 0) facts.notes.push(`Round ${round}: ${oneLine(outcome.reason, 400)}`);
    if (round > repairs || signal.aborted) {
      const progress = progressOf(shift, entry.task.id);
      const { session, finished } = progress.read() ?? {};
      progress.write({ session, finished: finished && { ...finished, failures: (finished.failures ?? 0) + 1 } });
      return withBaseVerdict(attempt, check, outcome);
    }

    shift.emit({
      type: 'notice',
      text: `${entry.task.key} goes back to the agent (repair ${round} of ${repairs}). ${outcome.reason}`,
    });
    const failed = await agentTurn(attempt, { reason: outcome.reason, output: facts.verifyOutput });
    if (failed ?? signal.aborted) return failed ?? (signal.reason as Outcome);
  }
}

/** The outcome itself if the base passes, and otherwise one that says so. */
export async function withBaseVerdict(
  attempt: Rig & Pick<Attempt, 'shift'>,
  check: Check,
  outcome: Outcome,
): Promise<Outcome> {
  const { shift, site, worktree, signal } = attempt;
  // Several cards often fail on one base, and one run of it tells them all.
  const verdict = memory<{ of: string; at: number; passed: boolean }>(shift.store, 'base-verdict', site.root);
  const of = digest(worktree.base, check.command, site.setup, shift.options.fingerprint);
  let known = verdict.read();
  if (known?.of !== of || Date.now() - known.at > BASE_VERDICT_MS) {
    const ran = signal.aborted ? undefined : await verifyCommit(attempt, check, worktree.base);
    // Running out of time for this does not change how the work failed.
    if (!ran || ran.cutShort) return ran?.cutShort && ran.cutShort.kind !== 'timed-out' ? ran.cutShort : outcome;
    known = { of, at: Date.now(), passed: ran.run.result.ok };
    verdict.write(known);
  }
  const { name } = site.worktrees.settings.base;
  return known.passed ? outcome : { ...outcome, reason: `${outcome.reason}\nVerify also fails on the base, ${name}.` };
}
