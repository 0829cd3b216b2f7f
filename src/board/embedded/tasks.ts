import type { SqlValue, Store } from '../../store/store.ts';
import { BoardError } from '../board.ts';
import type { Card, Column, Task } from '../records.ts';
import { fold } from '../rules.ts';
import { timestamp, update, type Values, withoutNulls } from './rows.ts';

/** A card, with what the rules need beyond its record. */
export type CardRow = Card & { projectId: string; taskNumber: number };

const DEPENDENCIES = `SELECT json_group_array(dependsOn ORDER BY position) FROM dependencies`;
const SHARED = `p.key || '-' || t.taskNumber AS key, t.projectId, t.taskNumber, t.title, t.labels, t.assignee,
  t.readinessScore,
  coalesce(t.repositoryLocalPath, iif(t.repositoryRemoteUrl IS NULL, p.repositoryLocalPath, NULL)) AS repositoryLocalPath,
  iif(t.unfinished = 0, '[]', (${DEPENDENCIES} JOIN tasks other ON other.id = dependsOn
    WHERE taskId = t.id AND NOT other.finished)) AS blockedBy
  FROM projects p JOIN tasks t ON t.projectId = p.id`;
const TASKS = `SELECT t.id, t.status, t.summary, t.details, t.acceptanceCriteria, t.repositoryRemoteUrl, t.githubIssueUrl,
  t.githubIssueNumber, t.readinessReason, t.createdAt, t.updatedAt,
  (${DEPENDENCIES} WHERE taskId = t.id) AS dependsOn, ${SHARED}`;
const CARDS = `SELECT t.cardId AS id, t.id AS ideaId, t."column", t.attempts, t.claimedAt, t.claimExpiresAt, t.branchName,
  t.headSha, t.handedOverAt, t.blockedAt, t.blockedReason, t.question, t.reviewRounds,
  t.cardCreatedAt AS createdAt, t.cardUpdatedAt AS updatedAt,
  iif(t."column" = 'review', json_object('approvals', t.approvals, 'requiredApprovals', p.requiredApprovals,
    'openReviews', t.openReviews), NULL) AS reviewState, ${SHARED}`;

export function readTask(store: Store, id: string): Task {
  return selectTasks(store, 't.id = ?', id)[0] as Task;
}

export function listTasks(store: Store, projectId: string, assignee?: string): Task[] {
  if (assignee === undefined) return selectTasks(store, 'p.id = ? ORDER BY t.taskNumber', projectId);
  return selectTasks(store, 'p.id = ? AND t.assignee = ? ORDER BY +t.taskNumber', projectId, assignee.trim());
}

export function listCards(store: Store, projectId: string, column?: Column): Card[] {
  const order = 'AND t.cardId NOT NULL AND t.archivedAt IS NULL ORDER BY t.wave, t.taskNumber';
  if (column === undefined) return selectCards(store, `p.id = ? ${order}`, projectId);
  return selectCards(store, `p.id = ? AND t."column" = ? ${order}`, projectId, column);
}

/** The one card that a task's id, key or bare number names. */
export function readCard(store: Store, reference: string): CardRow {
  const matches = matchCards(store, reference);
  if (matches.length > 1) {
    const keys = matches.map(({ key }) => key).join(', ');
    throw new BoardError('invalid', `Several projects have a task ${reference}. Use its key: ${keys}.`);
  }
  if (matches[0]) return matches[0];
  throw new BoardError('not-found', `There is no task "${reference}". See the keys with: vp board list`);
}

export function matchCards(store: Store, reference: string): CardRow[] {
  const text = fold(reference);
  const [, key, number] = /^(?:([a-z]{1,3})-)?([1-9]\d{0,14})$/.exec(text) ?? [];
  if (!number) return selectCards(store, 't.id = ? OR t.cardId = ?', text, text);
  if (key) return selectCards(store, 'p.key = ? AND t.taskNumber = ?', key.toUpperCase(), Number(number));
  return selectCards(store, 't.projectId IN (SELECT id FROM projects) AND t.taskNumber = ?', Number(number));
}

export function changeCard(store: Store, card: Card, values: Values): CardRow {
  const now = timestamp();
  update(store, 'tasks', card.ideaId, { ...values, updatedAt: now, cardUpdatedAt: now });
  return readCard(store, card.key);
}

export function selectCards(store: Store, where: string, ...values: SqlValue[]): CardRow[] {
  return select(store, `${CARDS} WHERE ${where}`, values, ['labels', 'blockedBy', 'reviewState']);
}

function selectTasks(store: Store, where: string, ...values: SqlValue[]): Task[] {
  return select(store, `${TASKS} WHERE ${where}`, values, ['labels', 'blockedBy', 'dependsOn', 'acceptanceCriteria']);
}

function select<Found>(store: Store, sql: string, values: SqlValue[], lists: string[]): Found[] {
  return store.all<Record<string, unknown>>(sql, ...values).map((row) => {
    const record = withoutNulls(row);
    for (const name of lists) if (name in record) record[name] = JSON.parse(row[name] as string);
    return record as Found;
  });
}
