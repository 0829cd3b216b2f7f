import { readBackstory } from './backstory.ts';
import { branchName } from './branch-name.ts';
import { branchFor } from './card-branch.ts';
import { Claims } from './claims.ts';
import { currentPause } from './pauses.ts';
import { promptFor } from './prompt.ts';
import { reviewPrompt } from './review/prompt.ts';
import { subjectOf } from './review/subject.ts';
import { newMark } from './review/verdict.ts';
import type { Shift } from './shift.ts';

export interface Plan {
  board: string;
  project: string;
  worker: string;
  /** Why no card would be claimed now, if none would. */
  waiting?: string;
  next?: {
    task: string;
    title: string;
    repository: string;
    base: string;
    branch: string;
    worktreeFolder: string;
    agent: string;
    profile: string;
    sandbox: string;
    setup?: string;
    verify?: { command: string; sandbox: string };
    prompt: string;
  };
}

/** What the worker would claim, and how it would run. Nothing changes on the board or in the repository. */
export async function dryRun(shift: Shift): Promise<Plan> {
  const plan = { board: shift.board.id, project: shift.project.key, worker: shift.name };
  const reply = await new Claims(shift).peek();
  if (!reply.claimed) return { ...plan, waiting: reply.reason };
  const { task } = reply;
  const site = await shift.sites.open(shift.sites.pathFor(reply));
  const { root, worktrees, agent, config, sandbox, setup, verify } = site;
  const backstory = await readBackstory(shift, task.key, AbortSignal.timeout(10_000));
  const subject = shift.options.mode === 'review' && (await subjectOf(site, reply));
  const branch =
    (subject && reply.card.branchName) ||
    (await branchFor(shift, site, reply, branchName(shift.options.branchTemplate, task)));
  const briefing = { task, branch, backstory, verify: verify?.command };
  return {
    ...plan,
    waiting: currentPause(shift)?.reason,
    next: {
      task: task.key,
      title: task.title,
      repository: root,
      base: worktrees.settings.base.name,
      branch,
      worktreeFolder: worktrees.settings.folder,
      agent: agent.name,
      profile: config.profile,
      sandbox: sandbox.description,
      setup,
      verify: verify && { command: verify.command, sandbox: verify.sandbox.description },
      prompt: subject
        ? reviewPrompt({ ...briefing, base: subject.from, mark: newMark() })
        : promptFor({ ...briefing, continued: false, resumed: false }),
    },
  };
}
