import type { Task } from '../board/records.ts';
import type { Backstory, Failure } from './backstory.ts';
import { QUESTION_MARK } from './question.ts';

export interface Briefing {
  task: Task;
  backstory: Backstory;
  branch: string;
  verify: string | undefined;
  /** The branch has commits already. */
  continued: boolean;
  /** The agent has its session from earlier. */
  resumed: boolean;
  /** What verify said of this attempt's work. */
  repair?: Failure;
}

const SPEAKERS: Record<string, string> = {
  question: 'An agent asked',
  answer: 'The answer',
  feedback: 'A reviewer sent the work back',
};

export function promptFor({ task, backstory, branch, verify, continued, resumed, repair }: Briefing): string {
  const mend =
    repair &&
    `## Your work does not pass yet\n\n${quote(repair)}\n\nFix the cause, and commit. Do not weaken the check.`;
  if (mend && resumed) return `${mend}\n`;
  const rules = [
    `You are in a git worktree on the branch ${branch}. Commit your work there.`,
    continued && 'The branch has earlier work on this task. Read its log, and build on it.',
    'Stay on that branch. Do not push, move other branches or tags, or leave a stash, a merge or a rebase unfinished.',
    'Nobody is watching, so decide for yourself wherever you can.',
    `Only if you cannot go on without a person, use the ask tool of vp, or end with a line that starts with "${QUESTION_MARK}" and holds your question.`,
    `vp's other tools read this card again (current), report progress (report), and suggest a card for work that is outside this one (propose). From a shell: vp tool report '{"kind":"progress","text":"…"}'`,
    verify && `Your work goes to review only if this command passes: ${verify}`,
    'End with a short summary of what you did, for the reviewer.',
  ];
  const answered = backstory.conversation.at(-1)?.kind === 'answer';
  const lastTurn = answered ? 'Your question has its answer below' : 'Your last turn left the task unfinished';
  const failure = backstory.lastFailure && `## Why the last attempt failed\n\n${quote(backstory.lastFailure)}`;
  return `${paragraphs([
    resumed && `${lastTurn}. What you had written is committed. Carry on from there.`,
    describe(task, backstory),
    mend ?? failure,
    `## How to work\n\n${bullets(rules)}`,
  ])}\n`;
}

/** What people have asked for, on the card and since. */
export function describe(task: Task, { conversation }: Backstory): string {
  const said = conversation.slice(-20).map(({ kind, message }) => `${SPEAKERS[kind]}:\n${message}`);
  return paragraphs([
    `# Task ${task.key}: ${task.title}`,
    task.details || task.summary,
    task.acceptanceCriteria.length > 0 && `## Acceptance criteria\n\n${bullets(task.acceptanceCriteria)}`,
    said.length > 0 && `## Since then, oldest first\n\n${paragraphs(said)}`,
  ]);
}

function quote({ reason, output }: Failure): string {
  return paragraphs([reason, output?.trim() && `Its output:\n\n${output.trimEnd().replace(/^/gm, '    ')}`]);
}

export function paragraphs(parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

export function bullets(items: (string | false | undefined)[]): string {
  return items.flatMap((item) => (item ? `- ${item}` : [])).join('\n');
}
