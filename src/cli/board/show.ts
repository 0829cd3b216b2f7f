import type { Command } from 'commander';
import { isBoardError } from '../../board/board.ts';
import { isRemark, openQuestion } from '../../board/conversation.ts';
import type { Card, HistoryEvent, Review, ReviewState, StoredReport, Task } from '../../board/records.ts';
import { withNote } from '../../board/rules.ts';
import { formatDuration } from '../../text/duration.ts';
import { oneLine } from '../../text/plain.ts';
import { localTime } from '../../text/time.ts';
import { print, printJson } from '../output.ts';
import { nonBlank, wholeNumber } from '../values.ts';
import { addBoardOptions, type BoardFlags, KEY_HELP } from './options.ts';
import { withBoard } from './with-board.ts';
import { approvalCount, COLUMN_NAMES } from './wording.ts';

const REMARKS = { question: 'Question', answer: 'Answer', feedback: 'Feedback' };

export function define(command: Command): void {
  command
    .argument('<key>', KEY_HELP, nonBlank)
    .option('--reports <count>', 'how many of the newest reports to show', wholeNumber(1), 20);
  addBoardOptions(command).action((key: string, flags: BoardFlags & { reports: number }) =>
    withBoard(flags, async (board) => {
      const task = await board.task(key);
      const [card, history, reports, features] = await Promise.all([
        // On a remote board, a task that is still an idea has no card.
        board.card(task.id).catch((error) => (isBoardError(error, 'not-found') ? undefined : Promise.reject(error))),
        board.history(task.id),
        board.reports(task.id, flags.reports),
        board.features(),
      ]);
      const reviews = card && features.reviews ? await board.reviews(task.id) : undefined;
      const question = card && openQuestion(card);
      if (flags.json) return printJson({ task, card, history, reports, reviews });
      const dependencies = await Promise.all(task.dependsOn.map((id) => board.task(id)));
      // Oldest first, so that the newest report ends up next to the prompt.
      const sections = [
        `${task.key}  ${oneLine(task.title, 1000)}`,
        facts(task, card ?? {}, dependencies, reviews),
        section('Details', task.details || task.summary),
        section('Acceptance criteria', task.acceptanceCriteria.map((criterion) => `- ${criterion}`).join('\n')),
        section('History', history.toReversed().map(eventLine).join('\n')),
        section('Reviews', reviews?.items.toReversed().map(reviewLine).join('\n') ?? ''),
        ...reports.toReversed().map(reportSection),
        question && `${section('Question', question)}\nTo answer it: vp board answer ${task.key} "ANSWER"`,
      ];
      print(sections.filter(Boolean).join('\n\n'));
    }),
  );
}

function facts(task: Task, card: Partial<Card>, dependencies: Task[], reviews?: ReviewState): string {
  const dependency = ({ id, key }: Task): string => `${key} (${task.blockedBy.includes(id) ? 'not done' : 'done'})`;
  const lease = card.claimExpiresAt ? `, claimed until ${localTime(card.claimExpiresAt)}` : '';
  return aligned({
    Column: card.column ? COLUMN_NAMES[card.column] : 'none: the task has no card yet',
    Blocked: openQuestion(card) ? 'until its question is answered' : card.blockedReason,
    Assignee: card.assignee && card.assignee + lease,
    Attempts: card.attempts ? `${card.attempts} failed` : undefined,
    Branch: card.branchName && card.branchName + (card.headSha ? ` at ${card.headSha.slice(0, 10)}` : ''),
    Review: reviews?.items[0] && reviewProgress(reviews),
    Labels: task.labels.join(', '),
    'Depends on': dependencies.map(dependency).join(', '),
    Readiness: task.readinessScore ? `${task.readinessScore} of 10` : undefined,
    Repository: task.repositoryLocalPath ?? task.repositoryRemoteUrl,
    Issue: task.githubIssueUrl,
  });
}

function reviewProgress(state: ReviewState): string {
  const approvers = state.approvals > 0 ? ` (${state.approvedBy.join(', ')})` : '';
  const rounds = state.reviewRounds > 0 ? `, ${state.reviewRounds} of ${state.maxReviewRounds} rounds used` : '';
  return approvalCount(state) + approvers + rounds;
}

function reviewLine({ createdAt, reviewer, headSha, open, verdict, feedback, endedReason }: Review): string {
  const result = verdict?.replaceAll('_', ' ') ?? (open ? 'open' : withNote('ended', endedReason));
  const heading = `${oneLine(reviewer)}${headSha ? ` on ${headSha.slice(0, 10)}` : ''}: ${result}`;
  return hanging(`${localTime(createdAt)}  `, feedback ? `${heading}\n${feedback}` : heading);
}

function eventLine(event: HistoryEvent): string {
  // A remark's message is its bare text.
  const from = isRemark(event) ? `${REMARKS[event.kind]}${event.actor ? ` from ${event.actor}` : ''}: ` : '';
  return hanging(`${localTime(event.createdAt)}  `, from + event.message);
}

function reportSection(report: StoredReport): string {
  const { durationSeconds, verifyCommand, verifyExitCode } = report;
  const took = durationSeconds === undefined ? '' : ` after ${formatDuration(durationSeconds * 1000)}`;
  const lines = aligned({
    Worker: report.workerName ?? report.agent,
    Verdict: report.verdict?.replaceAll('_', ' '),
    Feedback: report.feedback,
    Reason: report.failureReason,
    Summary: report.summary,
    Branch: report.branchName,
    Commits: report.commits.map(({ sha, subject }) => `${sha.slice(0, 10)} ${oneLine(subject)}`).join('\n'),
    Verify: verifyCommand && verifyCommand + (verifyExitCode === undefined ? '' : ` (exit ${verifyExitCode})`),
    Output: report.verifyOutput?.trimEnd(),
  });
  const heading = `${report.kind === 'review' ? 'Review report' : 'Report'} of ${localTime(report.createdAt)}: ${report.outcome.replaceAll('_', ' ')}${took}`;
  return section(heading, lines) || heading;
}

function section(heading: string, body: string): string {
  return body && `${heading}\n${hanging('  ', body)}`;
}

function aligned(values: Record<string, string | undefined>): string {
  const given = Object.entries(values).filter((entry): entry is [string, string] => Boolean(entry[1]));
  const width = Math.max(...given.map(([name]) => name.length)) + 2;
  return given.map(([name, value]) => hanging(name.padEnd(width), value)).join('\n');
}

function hanging(prefix: string, text: string): string {
  return prefix + text.replace(/\n(?!\n)/g, `\n${' '.repeat(prefix.length)}`);
}
