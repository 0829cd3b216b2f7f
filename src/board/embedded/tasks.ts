import type { SqlValue, Store } from '../../store/store.ts';
import { BoardError } from '../board.ts';
import type { Card, Column, Task } from '../records.ts';
import { fold } from '../rules.ts';
import { timestamp, update, type Values } from './rows.ts';

/** A card, with what the rules need beyond its record. */
export type CardRow = Card & { projectId: string; taskNumber: number };

const DEPENDENCIES = `SELECT json_group_array(dependsOn ORDER BY position) FROM dependencies`;
const SHARED = {
  ...columns('projectId taskNumber title assignee readinessScore'),
  key: `p.key || '-' || t.taskNumber`,
  labels: 'json(t.labels)',
  repositoryLocalPath:
    'coalesce(t.repositoryLocalPath, iif(t.repositoryRemoteUrl IS NULL, p.repositoryLocalPath, NULL))',
  blockedBy: `json(iif(t.unfinished = 0, '[]', (${DEPENDENCIES} JOIN tasks other ON other.id = dependsOn
    WHERE taskId = t.id AND NOT other.finished)))`,
};
const selectTasks = selector<Task>({
  ...columns('id status summary details repositoryRemoteUrl githubIssueUrl githubIssueNumber readinessReason'),
  ...SHARED,
  acceptanceCriteria: 'json(t.acceptanceCriteria)',
  dependsOn: `json((${DEPENDENCIES} WHERE taskId = t.id))`,
  ...columns('createdAt updatedAt'),
});
export const selectCards = selector<CardRow>({
  id: 't.cardId',
  ideaId: 't.id',
  ...SHARED,
  ...columns('column attempts claimedAt claimExpiresAt branchName headSha handedOverAt'),
  ...columns('blockedAt blockedReason question reviewRounds'),
  reviewState: `json(iif(t."column" = 'review', json_object(
    'approvals', t.approvals, 'requiredApprovals', p.requiredApprovals, 'openReviews', t.openReviews), NULL))`,
  createdAt: 't.cardCreatedAt',
  updatedAt: 't.cardUpdatedAt',
});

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

function columns(names: string): Record<string, string> {
  return Object.fromEntries(names.split(' ').map((name) => [name, `t."${name}"`]));
}

/** Each row crosses from SQLite as one JSON text, which is much faster than a value for each field. */
function selector<Found>(
  fields: Record<string, string>,
): (store: Store, where: string, ...values: SqlValue[]) => Found[] {
  const names = Object.keys(fields);
  const sql = `SELECT json_array(${Object.values(fields)}) AS json FROM projects p JOIN tasks t ON t.projectId = p.id`;
  return (store, where, ...values) =>
    store.all<{ json: string }>(`${sql} WHERE ${where}`, ...values).map(({ json }) => {
      const row: unknown[] = JSON.parse(json);
      const record: Record<string, unknown> = {};
      for (const [index, name] of names.entries()) if (row[index] !== null) record[name] = row[index];
      return record as Found;
    });
}
