import type { Claim } from '../board/board.ts';
import type { Loan } from '../workspaces/worktrees.ts';
import { readBackstory } from './backstory.ts';
import { chooseBranch } from './card-branch.ts';
import type { Contact } from './contact/contact.ts';
import { outcomeOfError } from './error-outcome.ts';
import type { Step } from './events.ts';
import type { Entry, Facts } from './journal.ts';
import { dispatch } from './landing/dispatch.ts';
import type { Outcome } from './outcome.ts';
import { progressOf } from './progress.ts';
import { adoptBranch, fetchRemote } from './remote-branch.ts';
import { review } from './review/review.ts';
import type { Shift } from './shift.ts';
import { runAgent } from './steps/agent.ts';
import { type Attempt, conclude } from './steps/context.ts';
import { verifyAndRepair } from './steps/repair.ts';
import { salvage } from './steps/salvage.ts';

export interface AttemptRequest {
  claim: Claim;
  entry: Entry;
  /** Filled in as the attempt goes. */
  facts: Facts;
  /** Its reason is the Outcome of the interruption. */
  signal: AbortSignal;
  contact: Contact;
  onStep(step: Step): void;
}

/** Each step returns the outcome that ends the attempt, or nothing to go on. */
const STEPS = [salvage, runAgent, verifyAndRepair];

/** Works one claimed card up to its outcome. Never rejects. The caller closes the loan once the board has answered. */
export async function attempt(shift: Shift, request: AttemptRequest): Promise<{ outcome: Outcome; loan?: Loan }> {
  const { claim, entry, signal, onStep } = request;
  let loan: Loan | undefined;
  try {
    onStep('preparing_workspace');
    const [site, backstory] = await Promise.all([
      shift.sites.open(entry.repository, signal),
      readBackstory(shift, claim.task.key, signal),
    ]);
    if (site.cloned) await fetchRemote(site, signal);
    if (claim.review) return { outcome: await review({ ...request, shift, site, backstory }) };
    await chooseBranch(shift, site, claim, entry);
    // After an interruption, an answer or a review, the branch is this card's own unfinished business.
    const progress = progressOf(shift, claim.task.id);
    if (site.cloned && (await adoptBranch(shift, site, entry.branch)) && progress.read()) progress.write({});
    const mustBeNew = shift.options.existing === 'refuse' && !progress.read() && backstory.conversation.length === 0;
    loan = await site.worktrees.open(entry.branch, { sandbox: site.sandbox, mustBeNew, signal });
    if (!loan.continued || !progress.read()) progress.write({});
    const { worktree } = loan;
    shift.emit({ type: 'worktree', task: claim.task.key, branch: entry.branch, path: worktree.path });

    const context: Attempt = { ...request, shift, site, worktree, backstory };
    for (const step of STEPS) {
      const outcome = (await step(context)) ?? (signal.reason as Outcome | undefined);
      if (outcome) return { outcome, loan };
    }
    await dispatch(context);
    return { outcome: conclude(context), loan };
  } catch (error) {
    return { outcome: signal.aborted ? (signal.reason as Outcome) : outcomeOfError(error), loan };
  }
}
