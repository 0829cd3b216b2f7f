import { type Rig, scrubberFor } from '../steps/context.ts';
import { describeFailure, type Ran } from '../steps/run.ts';
import { verifyCommit } from '../steps/verify.ts';
import { type Feedback, failureFeedback } from './feedback.ts';
import { interruption, type Landing, Refusal } from './landing.ts';
import { checkOf, receiptOf } from './receipt.ts';

interface Candidate {
  branch: string;
  tip: string;
  /** The base's commit. */
  onto: string;
  /** What the base would become. */
  commit: string;
}

/** Verifies the commit that is to land, unless it is the one that passed. Returns what to tell the agent if it fails. */
export async function recheck(
  landing: Landing,
  { branch, tip, onto, commit }: Candidate,
): Promise<Feedback | undefined> {
  const { shift, site, task, signal } = landing;
  const { verify: check } = site;
  const { base, folder } = site.worktrees.settings;
  const receipt = receiptOf(shift, task.id).read();
  const tipPassed = receipt?.tip === tip && receipt.passed === checkOf(site);
  if (tipPassed && commit === tip) return undefined;
  if (landing.cannotVerify) throw new Refusal(landing.cannotVerify);
  if (!check) return undefined;

  const rig: Rig = { shift, site, signal, entry: { task, branch }, worktree: { base: onto, path: folder } };
  const ran = await verifyCommit(rig, check, commit);
  if (passed(ran)) return undefined;
  const scrub = scrubberFor(rig);
  const failure = describeFailure(ran.kind, scrub((ran.kind === 'setup' && site.setup) || check.command), ran);
  // A broken machine is not a failed card.
  if (tipPassed && !passed(await verifyCommit(rig, check, tip, ' (on the branch alone)'))) {
    throw new Refusal(`${failure}\nThe commit that passed earlier now fails too, so the cause is not ${base.name}.`);
  }
  return failureFeedback(base.name, onto, failure, ran.output);
}

function passed(ran: Ran): boolean {
  if (ran.cutShort) throw interruption(ran.cutShort);
  return ran.run.result.ok;
}
