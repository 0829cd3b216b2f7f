import type { Command } from 'commander';
import { openQuestion } from '../../board/conversation.ts';
import { type Card, COLUMNS, type Column } from '../../board/records.ts';
import { findProject } from '../../host/board.ts';
import { count, oneLine } from '../../text/plain.ts';
import { print, printJson, printTable } from '../output.ts';
import { addBoardOptions, type BoardFlags, column, PROJECT_HELP } from './options.ts';
import { withBoard } from './with-board.ts';
import { approvalCount, COLUMN_NAMES, pauseNotice } from './wording.ts';

export function define(command: Command): void {
  command.argument('[project]', PROJECT_HELP).option('--column <column>', 'list this column only', column);
  addBoardOptions(command).action((reference: string | undefined, flags: BoardFlags & { column?: Column }) =>
    withBoard(flags, async (board, root) => {
      const project = await findProject(board, reference, root);
      const cards = await board.cards(project.id, { column: flags.column });
      if (flags.json) return printJson(cards);
      if (cards.length > 0) printCards(cards);
      else if (flags.column) print(`${project.key} has no cards in ${COLUMN_NAMES[flags.column]}.`);
      else print(`${project.key} has no cards. Plan one with: vp board add "TITLE"`);
      const { automation } = await board.workers(project.id);
      if (automation.paused) print(`\n${pauseNotice(project, automation)}`);
    }),
  );
}

/** By column, and in work order within each. */
function printCards(cards: Card[]): void {
  const keys = new Map(cards.map((card) => [card.ideaId, card.key]));
  const rows = cards
    .toSorted((a, b) => COLUMNS.indexOf(a.column) - COLUMNS.indexOf(b.column))
    .map((card) => {
      const labels = card.labels.length > 0 ? ` [${card.labels.join(', ')}]` : '';
      return [card.key, COLUMN_NAMES[card.column] ?? card.column, oneLine(state(card, keys), 28), card.title + labels];
    });
  printTable(['KEY', 'COLUMN', 'STATE', 'TITLE'], rows);
  printBlocked(cards.filter((card) => card.blockedReason && !openQuestion(card)));
  printQuestions(cards.filter(openQuestion));
}

function printBlocked(cards: Card[]): void {
  if (cards.length === 0) return;
  const reasons = cards.map((card) => `${card.key} is blocked: ${oneLine(card.blockedReason ?? '')}`);
  print(`\n${reasons.join('\n')}\nTo try one again: vp board move ${cards[0]?.key} planned`);
}

function printQuestions(cards: Card[]): void {
  if (cards.length === 0) return;
  const questions = cards.map((card) => `${card.key} asks: ${oneLine(openQuestion(card) ?? '')}`);
  print(`\n${questions.join('\n')}\nTo answer one: vp board answer ${cards[0]?.key} "ANSWER"`);
}

function state(card: Card, keys: Map<string, string>): string {
  if (card.blockedReason) return openQuestion(card) ? 'needs an answer' : 'blocked';
  if (card.assignee) return card.assignee;
  if (card.reviewState?.openReviews) return 'being reviewed';
  if (card.reviewState?.approvals) return approvalCount(card.reviewState);
  if (card.column !== 'planned' && card.column !== 'ready') return card.branchName ?? '';
  if (card.blockedBy.length === 0) {
    if (card.attempts > 0) return count(card.attempts, 'failed attempt');
    return card.reviewRounds ? `sent back ${count(card.reviewRounds, 'time')}` : '';
  }
  const names = card.blockedBy.flatMap((id) => keys.get(id) ?? []);
  return `waits for ${names.length === card.blockedBy.length ? names.join(', ') : count(card.blockedBy.length, 'task')}`;
}
