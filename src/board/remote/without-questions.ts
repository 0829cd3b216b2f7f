// The nearest that a board without questions and rework comes to them.
import type { Release } from '../board.ts';
import { FEEDBACK_HEADING, NEEDS_INPUT, requireHandedOver, requireQuestion } from '../conversation.ts';
import type { Card, Report, Task } from '../records.ts';
import type { Http } from './http.ts';
import { item } from './reads.ts';
import { api } from './routes.ts';

export function asBlocked(release: Release): Release {
  return { ...release, outcome: 'blocked', note: release.note && NEEDS_INPUT + release.note };
}

export function asFailed(report: Report): Report {
  return { ...report, outcome: 'failed', failureReason: report.failureReason ?? 'Needs input' };
}

export async function answerInDetails(http: Http, task: string, answer: string): Promise<Card> {
  const card = await item<Card>(http, api`/board/${task}`);
  return replan(http, card, `## Question\n\n${requireQuestion(card)}\n\n## Answer\n\n${answer}`);
}

export async function reworkInDetails(http: Http, task: string, feedback: string): Promise<Card> {
  const card = await item<Card>(http, api`/board/${task}`);
  requireHandedOver(card);
  return replan(http, card, `${FEEDBACK_HEADING}\n\n${feedback}`);
}

/** The text goes first, so that no worker claims the card without it. A second try does not add it again. */
async function replan(http: Http, { ideaId, key }: Card, addition: string): Promise<Card> {
  const task = await item<Task & { updatedAt: string }>(http, api`/ideas/${ideaId}`);
  if (!task.details.endsWith(addition)) {
    const details = `${task.details || task.summary}\n\n${addition}`;
    await http.call<{ item: Task }>('PATCH', api`/ideas/${ideaId}`, 'item', {
      details,
      expectedUpdatedAt: task.updatedAt,
    });
  }
  const moved = await http.call<{ item: Card }>('PATCH', api`/board/${ideaId}`, 'item', { column: 'planned' });
  return { ...moved.item, key };
}
