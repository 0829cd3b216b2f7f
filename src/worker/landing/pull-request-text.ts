import { cutEnd } from '../../board/clean.ts';
import { oneLine } from '../../text/plain.ts';
import { type Attempt, scrubberFor } from '../steps/context.ts';

// With the fences and the rest, under GitHub's 65,536.
const MOST_QUOTED = 9000;
const ISSUE = /^https:\/\/[\w.-]+\/[\w.-]+\/[\w.-]+\/issues\/\d+$/;

export function describePullRequest(attempt: Attempt): { title: string; body: string } {
  const { task } = attempt.claim;
  const { summary, verifyCommand } = attempt.facts;
  const scrub = scrubberFor(attempt);
  const parts = [
    summary.trim() && `The agent's summary:\n\n${fenced(scrub(summary))}`,
    verifyCommand ? `Verified with:\n\n${fenced(verifyCommand)}` : 'Not verified: no verify command is set.',
    ISSUE.test(task.githubIssueUrl ?? '') && `Closes ${task.githubIssueUrl}`,
  ];
  return {
    // A title cannot be fenced, so a word joiner keeps its names from being mentions.
    title: oneLine(scrub(`${task.key}: ${task.title}`).replaceAll('@', '@\u2060')),
    body: parts.filter(Boolean).join('\n\n'),
  };
}

/** In a code block GitHub renders nothing, mentions nobody and closes no issue. */
export function fenced(text: string): string {
  const shown = cutEnd(text.trim(), MOST_QUOTED);
  const longest = (shown.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}text\n${shown}\n${fence}`;
}
