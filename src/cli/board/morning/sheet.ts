// What a reviewer is shown of one card.
import type { Card, StoredReport } from '../../../board/records.ts';
import { messageOf } from '../../../errors.ts';
import { mergeTrees } from '../../../git/merge.ts';
import { type Commit, countAhead, divergence } from '../../../git/refs.ts';
import { readSettings } from '../../../git/settings.ts';
import { type Changes, changesOf, type Desk } from '../../../host/handed-over.ts';
import { count, oneLine, plain } from '../../../text/plain.ts';
import { handOverReport } from '../../../worker/landing/work-of.ts';
import { approvalCount, COLUMN_NAMES, timeSince } from '../wording.ts';
import { paint } from './page.ts';

export interface Sheet {
  card: Card;
  /** Of the hand-over. */
  report?: StoredReport;
  changes?: Changes & { commits: Commit[]; behind: number; conflicts?: string[] };
  /** Why there are no changes to show. */
  problem?: string;
}

const MOST_COMMITS = 10;

export async function sheetOf(desk: Desk, card: Card): Promise<Sheet> {
  const report = await handOverReport(desk.board, card);
  try {
    const changes = await changesOf(desk, card);
    const { repository, base, range } = changes;
    const [commits, behind] = await Promise.all([
      divergence(repository, range.from, range.to).then(({ commits }) => commits),
      countAhead(repository, base.commit, range.to),
    ]);
    const sides = { base: base.commit, tip: range.to, settings: await readSettings(repository) };
    const { conflicts } = await mergeTrees(repository, sides);
    return { card, report, changes: { ...changes, commits, behind, conflicts } };
  } catch (error) {
    return { card, report, problem: messageOf(error) };
  }
}

export function sheetText({ card, report, changes, problem }: Sheet, position: string): string {
  const { key, title, column, handedOverAt, reviewState, blockedReason } = card;
  const state = [
    COLUMN_NAMES[column],
    handedOverAt && `handed over ${timeSince(handedOverAt).split(' ').slice(0, 2).join(' ')} ago`,
    report?.agent && `by ${oneLine(report.agent)}`,
    reviewState?.approvals && approvalCount(reviewState),
  ];
  const moved = changes?.head && changes.head !== changes.tip && 'The branch has changed since it was handed over.';
  const conflicts =
    changes?.conflicts && `Accepting sends it back, as it conflicts in: ${changes.conflicts.join(', ')}`;
  const warnings = [
    problem,
    moved,
    conflicts,
    blockedReason,
    changes?.receipt?.held && `Not landed: ${changes.receipt.held}`,
  ];
  const commits = changes?.commits.map(({ sha, subject }) => `${paint.yellow(sha.slice(0, 8))} ${oneLine(subject)}`);
  const facts = [
    paint.dim(state.filter(Boolean).join(', ')),
    changes && branchLine(changes),
    verifyLine(report),
    ...warnings.map((warning) => warning && paint.yellow(oneLine(warning, 1000))),
  ];
  const sections = [
    facts.filter(Boolean).join('\n'),
    // The bar keeps an agent's text from posing as ours.
    report?.summary.trim() && plain(report.summary.trim()).replace(/^/gm, paint.dim('│ ')),
    commits && commits.length > MOST_COMMITS
      ? [`${commits.length - MOST_COMMITS} earlier, then:`, ...commits.slice(-MOST_COMMITS)].join('\n')
      : commits?.join('\n'),
  ];
  const body = sections
    .filter(Boolean)
    .join('\n\n')
    .replace(/^(?=.)/gm, ' ');
  return `${paint.bold(`${oneLine(key)}  ${oneLine(title)}`)}  ${paint.dim(`(${position})`)}\n${body}\n\n`;
}

function branchLine({ branch, base, behind }: NonNullable<Sheet['changes']>): string {
  return plain(`${branch} → ${base.name}${behind > 0 ? `, which is ${count(behind, 'commit')} further on` : ''}`);
}

function verifyLine(report: StoredReport | undefined): string {
  if (!report?.verifyCommand) return paint.yellow('Not verified');
  const command = oneLine(report.verifyCommand);
  return report.verifyExitCode === 0
    ? `${paint.green('Verified')} with: ${command}`
    : `${paint.red('Failed')}: ${command}`;
}
