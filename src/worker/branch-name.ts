import type { Task } from '../board/records.ts';

export const DEFAULT_TEMPLATE = 'issue-{issue}';

const PLACEHOLDER = /\{(issue|number|key|project)(?::0(\d)d)?\}/gi;
// What `git check-ref-format --branch` refuses, and names that git would read as something else.
const INVALID = /^$|^[-/]|^(HEAD|@)$|^refs\/|[/.]$|(^|\/)\.|\.lock(\/|$)|\.\.|\/\/|@\{|[\p{Cc} ~^:?*[\\]/u;

type Named = Pick<Task, 'key' | 'taskNumber' | 'githubIssueNumber'>;

/** A task with no GitHub issue gets its key when the template asks for the issue. */
export function branchName(template: string, task: Named): string {
  const key = task.key.toLowerCase();
  if (task.githubIssueNumber === undefined && /\{issue/i.test(template)) return key;
  const values = { issue: task.githubIssueNumber, number: task.taskNumber, key, project: key.replace(/-\d+$/, '') };
  return template.replace(PLACEHOLDER, (_, name: string, width = '0') =>
    String(values[name.toLowerCase() as keyof typeof values]).padStart(Number(width), '0'),
  );
}

/** What is wrong with a template, if anything. */
export function templateProblem(template: string): string | undefined {
  const example = branchName(template, { key: 'VP-12', taskNumber: 12, githubIssueNumber: 201 });
  if (/[{}]/.test(example))
    return 'Its placeholders are {issue}, {number}, {key} and {project}, or padded as in {number:04d}.';
  return INVALID.test(example) ? `It gives "${example}", which git does not accept as a branch name.` : undefined;
}

export function isBranchName(name: string): boolean {
  return !INVALID.test(name);
}

export function namesEachTask(template: string): boolean {
  return /\{(issue|number|key)/i.test(template);
}
