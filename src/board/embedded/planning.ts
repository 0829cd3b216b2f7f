import { randomUUID } from 'node:crypto';
import type { Store } from '../../store/store.ts';
import { BoardError, type TaskFields } from '../board.ts';
import type { Column, Project, Task } from '../records.ts';
import { ISSUE_LINK, ISSUE_LINK_FIX } from '../rules.ts';
import { AS_THE_TASK, newCard, reassign, removeCard } from './cards.ts';
import { recountDependents, setDependencies } from './dependencies.ts';
import { PERSON } from './history.ts';
import { labelKeys } from './offers.ts';
import { insert, requireRange, requireText, timestamp, update, type Values } from './rows.ts';
import { type CardRow, changeCard, readCard, readTask, selectCards, selectTasks } from './tasks.ts';

/** All that the API can write to a task. */
export interface TaskChanges extends TaskFields {
  summary?: string;
  assignee?: string;
  status?: Task['status'];
  onBoard?: boolean;
}

/** With no column, the task is an idea and has no card. */
export function addTask(store: Store, project: Project, fields: TaskChanges, column?: Column): Task {
  // Before the task exists, or the key it is about to get would count as a known one.
  const dependsOn = fields.dependsOn?.map((reference) => readCard(store, reference).key);
  const sql = 'UPDATE projects SET lastTaskNumber = lastTaskNumber + 1 WHERE id = ? RETURNING lastTaskNumber';
  const taskNumber = store.get<{ lastTaskNumber: number }>(sql, project.id)?.lastTaskNumber;
  const ids = { id: randomUUID(), projectId: project.id, taskNumber };
  const now = timestamp();
  const times = { createdAt: now, updatedAt: now, cardUpdatedAt: now };
  insert(store, 'tasks', {
    ...ids,
    title: requireText('title', fields.title),
    ...(column && newCard(column)),
    ...times,
  });
  return editTask(store, readCard(store, ids.id), { ...fields, dependsOn, status: column ? 'ready' : 'idea' });
}

export function editTask(store: Store, card: CardRow, fields: TaskChanges, actor = PERSON): Task {
  const { title, labels, acceptanceCriteria, readiness } = fields;
  const was = readTask(store, card.ideaId).status;
  const status = fields.status ?? (was === 'idea' && isRefined(fields) ? 'refining' : was);
  if (readiness) scoreTask(store, card, readiness);
  if (fields.dependsOn) setDependencies(store, card, fields.dependsOn);
  const values = {
    title: title === undefined ? undefined : requireText('title', title),
    status,
    summary: fields.summary,
    details: fields.details,
    labels: labels && JSON.stringify(labels),
    labelKeys: labels && JSON.stringify(labelKeys(labels)),
    acceptanceCriteria: acceptanceCriteria && JSON.stringify(acceptanceCriteria),
    repositoryLocalPath: fields.repositoryLocalPath === '' ? null : fields.repositoryLocalPath,
    repositoryRemoteUrl: fields.repositoryRemoteUrl === '' ? null : fields.repositoryRemoteUrl,
    ...issueLink(store, card, fields.githubIssueUrl),
    ...AS_THE_TASK,
    ...reassign(store, card, fields.assignee, actor),
  };
  const edited = changeCard(store, card, values, true);
  if (fields.onBoard === false) removeCard(store, edited, actor);
  else if (!card.id && (fields.onBoard || fields.status === 'ready')) changeCard(store, edited, newCard('ready'));
  if ((status === 'denied') !== (was === 'denied')) recountDependents(store, card);
  return readTask(store, card.ideaId);
}

export function deleteTask(store: Store, card: CardRow): string[] {
  const dependents = selectTasks(store, 't.id IN (SELECT taskId FROM dependencies WHERE dependsOn = ?)', card.ideaId);
  for (const { id, dependsOn } of dependents) {
    setDependencies(
      store,
      readCard(store, id),
      dependsOn.filter((other) => other !== card.ideaId),
    );
  }
  store.run('DELETE FROM tasks WHERE id = ?', card.ideaId);
  return dependents.map(({ id }) => id);
}

/** A score alone does not count as an update. */
export function scoreTask(store: Store, card: CardRow, { score, reason }: NonNullable<TaskFields['readiness']>): void {
  requireRange('readiness', score, 1, 10);
  const readinessReason = requireText('reason for the readiness score', reason);
  update(store, 'tasks', card.ideaId, { readinessScore: score, readinessReason, readinessEvaluatedAt: timestamp() });
}

/** Takes a task off the board, and back to the status that its text earns. */
export function unready(store: Store, card: CardRow, actor: string): Task {
  const status = isRefined(readTask(store, card.ideaId)) ? 'refining' : 'idea';
  return editTask(store, card, { status, onBoard: false }, actor);
}

function isRefined({ details, acceptanceCriteria }: TaskFields): boolean {
  return Boolean(details || acceptanceCriteria?.length);
}

function issueLink(store: Store, card: CardRow, url: string | undefined): Values {
  if (url === undefined) return {};
  if (url === '') return { githubIssueUrl: null, githubIssueNumber: null };
  const [, number] = ISSUE_LINK.exec(url) ?? [];
  if (!number) throw new BoardError('invalid', `"${url}" is not an issue's link. ${ISSUE_LINK_FIX}`);
  const [linked] = selectCards(store, 'p.id = ? AND t.githubIssueUrl = ?', card.projectId, url);
  if (linked && linked.ideaId !== card.ideaId)
    throw new BoardError('conflict', `Task ${linked.key} already links to ${url}.`);
  return { githubIssueUrl: url, githubIssueNumber: Number(number) };
}
