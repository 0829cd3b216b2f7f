import { conversation } from '../../board/conversation.ts';
import { selectRequests } from '../../runs/requests/records.ts';
import type { Attempt } from '../steps/context.ts';

const MOST_REMARKS = 20;
const MOST_ATTEMPTS = 5;
const LONGEST_TEXT = 4000;

/** All that an agent needs to find its way after a resume. It is read anew, as a person may have edited the card. */
export async function currentCard({
  shift,
  site,
  claim,
  entry,
  backstory,
}: Omit<Attempt, 'worktree'>): Promise<object> {
  const { board, store, project } = shift;
  const { id, key } = claim.task;
  const read = await Promise.all([board.task(id), board.history(id), board.reports(id, MOST_ATTEMPTS)]).catch(() => {});
  const [task, history, reports] = read ?? [claim.task, backstory.conversation.toReversed(), []];
  // A board that is not ours keeps no record of what was answered while the agent waited.
  const where = `taskKey = ? AND board = ? AND status = 'answered' ORDER BY rowid DESC LIMIT ${MOST_REMARKS}`;
  const answered = board.served ? selectRequests(store, where, key, board.id).reverse() : [];
  return {
    note: read ? undefined : 'The board did not answer, so this is the card as it was claimed.',
    role: claim.review ? 'reviewer' : 'implementer',
    project: project.key,
    key,
    title: task.title,
    details: task.details || task.summary,
    acceptanceCriteria: task.acceptanceCriteria,
    labels: task.labels,
    branch: entry.branch,
    base: site.worktrees.settings.base.name,
    verify: site.verify?.command,
    conversation: conversation(history)
      .slice(-MOST_REMARKS)
      .map(({ kind, message, createdAt }) => ({ kind, message, at: createdAt })),
    answersOnThisMachine:
      answered.length > 0 ? answered.map(({ text, answer }) => ({ question: text, answer })) : undefined,
    earlierAttempts: reports.toReversed().map((report) => ({
      at: report.createdAt,
      kind: report.kind,
      outcome: report.outcome,
      summary: report.summary.slice(0, LONGEST_TEXT),
      failureReason: report.failureReason?.slice(0, LONGEST_TEXT),
      commits: report.commits.slice(-MOST_REMARKS).map(({ subject }) => subject),
    })),
  };
}
