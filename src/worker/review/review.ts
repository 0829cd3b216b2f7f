import { limitNotice } from '../../agents/limits.ts';
import { divergence } from '../../git/refs.ts';
import { lastLines } from '../../runs/excerpt.ts';
import { removeSmallTree } from '../../workspaces/remove-tree.ts';
import { blockedBy, excuse } from '../contact/told.ts';
import type { Outcome } from '../outcome.ts';
import { sessionDirectory } from '../progress.ts';
import type { Check } from '../shift.ts';
import { judgeFailure, judgeFault, lastWords } from '../steps/agent-faults.ts';
import { type Attempt, type Rig, scrubberFor } from '../steps/context.ts';
import { converse, type Turn } from '../steps/converse.ts';
import { furnish } from '../steps/furnish.ts';
import { withBaseVerdict } from '../steps/repair.ts';
import { failure, missingOnBaseToo, noteRun, verifyCommit } from '../steps/verify.ts';
import { reviewPrompt } from './prompt.ts';
import { subjectOf } from './subject.ts';
import { newMark, verdictIn } from './verdict.ts';

type Hearing = Omit<Attempt, 'worktree'> & Pick<Rig, 'worktree'>;

const OUTPUT_CHARACTERS = 3000;

/** Judges the handed-over commit. Every run gets a throw-away checkout, and nothing is taken from one. */
export async function review(attempt: Omit<Attempt, 'worktree'>): Promise<Outcome> {
  const { site, claim, facts, signal } = attempt;
  const { repository } = site.worktrees.settings;
  const { from, to } = await subjectOf(site, claim, signal);
  const scrub = scrubberFor(attempt);
  facts.commits = (await divergence(repository, from, to)).commits.map(({ sha, subject }) => ({
    sha,
    subject: scrub(subject),
  }));
  facts.tip = to;
  const hearing = { ...attempt, worktree: { base: from, path: attempt.shift.paths.state } };
  const red = site.verify && (await verifyFirst(hearing, site.verify, to));
  return red ?? (signal.reason as Outcome | undefined) ?? hearAgent(hearing, to);
}

async function verifyFirst(hearing: Hearing, check: Check, commit: string): Promise<Outcome | undefined> {
  hearing.onStep('verifying');
  hearing.facts.verifyCommand = scrubberFor(hearing)(check.command);
  const ran = await verifyCommit(hearing, check, commit);
  noteRun(hearing, ran);
  if (ran.cutShort || ran.run.result.ok) return ran.cutShort;
  const failed = failure(hearing, ran.kind, ran.kind === 'setup' ? (hearing.site.setup ?? '') : check.command, ran);
  const judged = (await missingOnBaseToo(hearing, check, ran)) ?? (await withBaseVerdict(hearing, check, failed));
  if (judged.kind !== 'verify-failed') return judged;
  const reason = `${judged.reason}\n\n${ran.output.slice(-OUTPUT_CHARACTERS)}`.trim();
  // Where the base is red as well, the fault may be this machine's, and must not send every card back.
  return { ...judged, reason, kind: judged === failed ? 'rework' : 'red-on-base' };
}

async function hearAgent(hearing: Hearing, commit: string): Promise<Outcome> {
  const { shift, site, claim, backstory, facts } = hearing;
  const mark = newMark();
  const prompt = reviewPrompt({
    task: claim.task,
    backstory,
    base: hearing.worktree.base,
    verify: site.verify?.command,
    mark,
  });
  // One for each slot, so that the next review removes what a crash left.
  const session = sessionDirectory(shift, shift.seat);
  await removeSmallTree(session);
  const turn = await site.worktrees
    .withScratch(commit, site.sandbox, async (scratch): Promise<Turn> => {
      const setup = await furnish(hearing, scratch, site.sandbox);
      if (setup?.cutShort) return { ...setup, told: {} };
      if (setup) facts.notes.push('Setup failed on this commit, so the reviewer had no dependencies.');
      hearing.onStep('agent_running');
      return converse(hearing, scratch, { prompt, sessionDirectory: session });
    })
    .finally(() => removeSmallTree(session));
  facts.summary = scrubberFor(hearing)(turn.cutShort ? lastLines(turn.output, 40) : turn.run.result.message);
  if (turn.cutShort) return turn.cutShort;
  const { result } = turn.run;
  const verdict = result.ok && (verdictIn(facts.summary, mark) ?? verdictIn(turn.told.ending?.text ?? '', mark));
  if (verdict) {
    facts.summary = verdict.reason;
    return verdict;
  }
  const blocked = result.fault ? undefined : blockedBy(turn.told);
  return blocked ?? excuse(turn.told, result.ok ? judgeSilence(hearing, mark) : judgeFailure(hearing, turn.run));
}

function judgeSilence(hearing: Hearing, mark: string): Outcome {
  const { facts } = hearing;
  const limit = limitNotice(facts.summary);
  if (limit) return judgeFault(hearing, limit);
  return {
    kind: 'agent-failed',
    reason: `The agent gave no readable verdict.${lastWords(facts.summary.replaceAll(mark, 'VERDICT'))}`,
  };
}
