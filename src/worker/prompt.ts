import type { Task } from '../board/records.ts';

export interface Briefing {
  task: Task;
  branch: string;
  verify: string | undefined;
  /** The branch has commits from an earlier attempt. */
  continued: boolean;
  /** The agent's session goes on after an interruption. */
  resumed: boolean;
}

export function promptFor({ task, branch, verify, continued, resumed }: Briefing): string {
  const rules = [
    `You are in a git worktree on the branch ${branch}. Commit your work there.`,
    continued && 'The branch has work from an earlier attempt. Read its log, and build on it.',
    'Stay on that branch. Do not push, move other branches or tags, or leave a stash, a merge or a rebase behind.',
    'Nobody is watching, so decide for yourself rather than ask.',
    verify && `Your work goes to review only if this command passes: ${verify}`,
    'End with a short summary of what you did, for the reviewer.',
  ];
  return `${[
    resumed && 'Your last turn was cut short. What you had written is committed. Carry on from there.',
    describe(task),
    `## How to work\n\n${bullets(rules)}`,
  ]
    .filter(Boolean)
    .join('\n\n')}\n`;
}

/** The part of the prompt that comes from the card. */
export function describe(task: Task): string {
  const criteria =
    task.acceptanceCriteria.length > 0 && `## Acceptance criteria\n\n${bullets(task.acceptanceCriteria)}`;
  return [`# Task ${task.key}: ${task.title}`, task.details || task.summary, criteria].filter(Boolean).join('\n\n');
}

function bullets(items: (string | false | undefined)[]): string {
  return items.flatMap((item) => (item ? `- ${item}` : [])).join('\n');
}
