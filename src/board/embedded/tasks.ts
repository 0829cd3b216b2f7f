import type { SqlValue, Store } from '../../store/store.ts';
import { BoardError } from '../board.ts';
import type { Card, Column, Task } from '../records.ts';
import { fold } from '../rules.ts';
import { timestampAfter, update, type Values } from './rows.ts';

/** A card, with what the rules need beyond its record. */
export type CardRow = Card & { projectId: string; taskNumber: number };
export type TaskRow = Task & { updatedAt: string };
/** A task's entry in the work order. */
export type Place = Pick<Task, 'id' | 'title' | 'status'> & { wave: number };
/** The ids of the projects that a caller may see, or undefined for all. */
export type Scope = string[] | undefined;

const DEPENDENCIES = `SELECT json_group_array(dependsOn ORDER BY position) FROM dependencies`;
const DEPENDS_ON = `json((${DEPENDENCIES} WHERE taskId = t.id))`;
const LOCAL_PATH = 'coalesce(t.repositoryLocalPath, iif(t.repositoryRemoteUrl IS NULL, p.repositoryLocalPath, NULL))';
const SHARED = {
  ...columns('projectId taskNumber title assignee readinessScore'),
  key: `p.key || '-' || t.taskNumber`,
  labels: 'json(t.labels)',
  blockedBy: `json(iif(t.unfinished = 0, '[]', (${DEPENDENCIES} JOIN tasks other ON other.id = dependsOn
    WHERE taskId = t.id AND NOT other.finished)))`,
};
const DESCRIBED = {
  ...columns('githubIssueUrl githubIssueNumber readinessReason readinessEvaluatedAt'),
  dependsOn: DEPENDS_ON,
};
const CARD = {
  id: 't.cardId',
  ideaId: 't.id',
  ...SHARED,
  repositoryLocalPath: `nullif(coalesce(t.cardRepositoryLocalPath, ${LOCAL_PATH}), '')`,
  ...columns('column attempts claimedAt claimExpiresAt branchName headSha handedOverAt'),
  ...columns('blockedAt blockedReason question reviewRounds'),
  reviewState: `json(iif(t."column" = 'review', json_object(
    'approvals', t.approvals, 'requiredApprovals', p.requiredApprovals, 'openReviews', t.openReviews), NULL))`,
  accept: `json(iif(t.acceptStatus IS NULL, NULL,
    json_patch('{}', json_object('status', t.acceptStatus, 'error', t.acceptError))))`,
  createdAt: 't.cardCreatedAt',
  updatedAt: 't.cardUpdatedAt',
};

export const selectTasks = selector<TaskRow>({
  ...columns('id status summary details repositoryRemoteUrl createdAt updatedAt'),
  ...SHARED,
  ...DESCRIBED,
  repositoryLocalPath: LOCAL_PATH,
  githubRepository: `substr(t.githubIssueUrl, 20, length(t.githubIssueUrl) - 27 - length(t.githubIssueNumber))`,
  acceptanceCriteria: 'json(t.acceptanceCriteria)',
  blocks: 'json((SELECT json_group_array(taskId) FROM dependencies WHERE dependsOn = t.id))',
});
/** A task that is not on the board has a row too, with no id and no column. */
export const selectCards = selector<CardRow>(CARD);
/** With the task's text and links, which the rules have no use for. */
export const selectWholeCards = selector<CardRow>({
  ...CARD,
  ...DESCRIBED,
  details: `coalesce(t.cardDetails, nullif(t.details, ''), t.summary)`,
  repositoryRemoteUrl: `nullif(coalesce(t.cardRepositoryRemoteUrl, t.repositoryRemoteUrl), '')`,
});
export const selectPlaces = selector<Place>({
  ...columns('id projectId title status column cardId wave'),
  taskId: SHARED.key,
  dependsOn: DEPENDS_ON,
  blockedBy: SHARED.blockedBy,
  isBlocked: `json(iif(t.unfinished, 'true', 'false'))`,
  isComplete: `json(iif(t.finished, 'true', 'false'))`,
  isActionable: `json(iif(t.unfinished OR t.finished, 'false', 'true'))`,
});

export function readTask(store: Store, id: string): TaskRow {
  return selectTasks(store, 't.id = ?', id)[0] as TaskRow;
}

export function readWholeCard(store: Store, card: Card): Card {
  return selectWholeCards(store, 't.id = ?', card.ideaId)[0] as Card;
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
export function readCard(store: Store, reference: string, scope?: Scope): CardRow {
  const matches = matchCards(store, reference, scope);
  if (matches.length > 1) {
    const keys = matches.map(({ key }) => key).join(', ');
    throw new BoardError('invalid', `Several projects have a task ${reference}. Use its key: ${keys}.`);
  }
  if (matches[0]) return matches[0];
  throw noSuchTask(reference);
}

export function noSuchTask(reference: string): BoardError {
  return new BoardError('not-found', `There is no task "${reference}". See the keys with: vp board list`);
}

export function requireOnBoard(card: CardRow): CardRow {
  if (card.id) return card;
  throw new BoardError('not-found', `Task ${card.key} has no card. Mark it ready to put it on the board.`);
}

export function matchCards(store: Store, reference: string, scope?: Scope): CardRow[] {
  return matchEverywhere(store, reference).filter(({ projectId }) => scope?.includes(projectId) ?? true);
}

function matchEverywhere(store: Store, reference: string): CardRow[] {
  const text = fold(reference);
  const [, key, number] = /^(?:([a-z]{1,3})-)?([1-9]\d{0,14})$/.exec(text) ?? [];
  if (!number) return selectCards(store, 't.id = ? OR t.cardId = ?', text, text);
  if (key) return selectCards(store, 'p.key = ? AND t.taskNumber = ?', key.toUpperCase(), Number(number));
  return selectCards(store, 't.projectId IN (SELECT id FROM projects) AND t.taskNumber = ?', Number(number));
}

/** The assignee is the task's too, so writing it dates both. */
export function changeCard(
  store: Store,
  card: Card,
  values: Values,
  isOfTask = values.assignee !== undefined,
): CardRow {
  const now = timestampAfter(card.updatedAt);
  update(store, 'tasks', card.ideaId, { ...values, updatedAt: isOfTask ? now : undefined, cardUpdatedAt: now });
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
