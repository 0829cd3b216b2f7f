import { randomUUID } from 'node:crypto';
import type { Store } from '../../store/store.ts';
import { BoardError, type TaskFields } from '../board.ts';
import type { Card, Column, Project, Task } from '../records.ts';
import { recountDependents, setDependencies } from './dependencies.ts';
import { UNCLAIMED } from './endings.ts';
import { PERSON, record } from './history.ts';
import { labelKeys } from './offers.ts';
import { UNBLOCKED } from './remarks.ts';
import { endReviews, openReviews, recountReviews } from './reviews.ts';
import { insert, requireRange, requireText, timestamp, type Values } from './rows.ts';
import { type CardRow, changeCard, readCard, readTask, selectCards } from './tasks.ts';

export function addTask(store: Store, project: Project, fields: TaskFields, column: Column): Task {
  // Before the task exists, or the key it is about to get would count as a known one.
  const dependsOn = fields.dependsOn?.map((reference) => readCard(store, reference).key);
  const sql = 'UPDATE projects SET lastTaskNumber = lastTaskNumber + 1 WHERE id = ? RETURNING lastTaskNumber';
  const taskNumber = store.get<{ lastTaskNumber: number }>(sql, project.id)?.lastTaskNumber;
  const ids = { id: randomUUID(), cardId: randomUUID(), projectId: project.id, taskNumber };
  const now = timestamp();
  const times = { createdAt: now, updatedAt: now, cardCreatedAt: now };
  insert(store, 'tasks', { ...ids, title: requireText('title', fields.title), column, ...times });
  return editTask(store, readCard(store, ids.id), { ...fields, dependsOn });
}

export function editTask(store: Store, card: CardRow, fields: TaskFields): Task {
  const { title, labels, acceptanceCriteria, readiness } = fields;
  requireRange('readiness', readiness?.score, 1, 10);
  if (fields.dependsOn) setDependencies(store, card, fields.dependsOn);
  changeCard(store, card, {
    title: title === undefined ? undefined : requireText('title', title),
    details: fields.details,
    labels: labels && JSON.stringify(labels),
    labelKeys: labels && JSON.stringify(labelKeys(labels)),
    acceptanceCriteria: acceptanceCriteria && JSON.stringify(acceptanceCriteria),
    readinessScore: readiness?.score,
    readinessReason: readiness && requireText('reason for the readiness score', readiness.reason),
    readinessEvaluatedAt: readiness && timestamp(),
    repositoryLocalPath: fields.repositoryLocalPath === '' ? null : fields.repositoryLocalPath,
    repositoryRemoteUrl: fields.repositoryRemoteUrl === '' ? null : fields.repositoryRemoteUrl,
    ...issueLink(store, card, fields.githubIssueUrl),
  });
  return readTask(store, card.ideaId);
}

export function moveCard(store: Store, card: CardRow, column: Column): Card {
  const endsClaim = card.claimedAt !== undefined && column !== card.column;
  if (endsClaim) {
    const message = `Moved to ${column}, which ended the claim of ${card.assignee}`;
    record(store, card, { kind: 'claim_ended', actor: PERSON, message });
  }
  if (column !== card.column) endReviews(store, openReviews(store, card), `the task was moved to ${column}`, PERSON);
  if (column === 'review') recountReviews(store, card.ideaId);
  if (card.blockedReason) record(store, card, { kind: 'unblocked', actor: PERSON, message: `Moved to ${column}` });
  const moved = changeCard(store, card, {
    ...(endsClaim && UNCLAIMED),
    column,
    attempts: column === 'planned' ? 0 : undefined,
    ...UNBLOCKED,
  });
  if ((column === 'done') !== (card.column === 'done')) recountDependents(store, card);
  return moved;
}

function issueLink(store: Store, card: CardRow, url: string | undefined): Values {
  if (url === undefined) return {};
  if (url === '') return { githubIssueUrl: null, githubIssueNumber: null };
  const [, number] = /^https:\/\/github\.com\/[\w.-]+\/[\w.-]+\/issues\/([1-9]\d{0,8})$/.exec(url) ?? [];
  if (!number) {
    throw new BoardError(
      'invalid',
      `"${url}" is not an issue's link. Use https://github.com/OWNER/REPO/issues/NUMBER.`,
    );
  }
  const [linked] = selectCards(store, 'p.id = ? AND t.githubIssueUrl = ?', card.projectId, url);
  if (linked && linked.id !== card.id) throw new BoardError('conflict', `Task ${linked.key} already links to ${url}.`);
  return { githubIssueUrl: url, githubIssueNumber: Number(number) };
}
