import { BoardError, isBoardError, type TaskFields } from '../board.ts';
import type { Column, Project, Task } from '../records.ts';
import { pickProject } from '../rules.ts';
import type { Http } from './http.ts';
import { items } from './reads.ts';
import { api } from './routes.ts';

/** Takes three writes. Only the last makes the card claimable, and a failure says how far they got. */
export async function addTask(http: Http, reference: string, fields: TaskFields, column: Column): Promise<Task> {
  const { readiness, ...rest } = fields;
  const project = pickProject(await items<Project>(http, api`/projects`), reference);
  const created = await http
    .call<{ item: Task }>('POST', api`/ideas`, 'item', { ...rest, projectId: project.id })
    .catch((error) => {
      if (!isBoardError(error, 'unavailable')) throw error;
      throw extended(error, 'The task may have been created, without a card: look among the ideas on the board first.');
    });
  return placeTask(http, { id: created.item.id, key: `${project.key}-${created.item.taskNumber}` }, readiness, column);
}

export async function placeTask(
  http: Http,
  { id, key }: Pick<Task, 'id' | 'key'>,
  readiness: TaskFields['readiness'],
  column: Column,
): Promise<Task> {
  let next = `Mark it ready on the board, then run: vp board move ${key} ${column}`;
  try {
    const { item } = await http.call<{ item: Task }>('POST', api`/ideas/${id}/ready`, 'item', {
      available: true,
      readiness,
    });
    next = `Finish with: vp board move ${key} ${column}`;
    if (column !== 'ready') await http.call<{ item: unknown }>('PATCH', api`/board/${id}`, 'item', { column });
    return { ...item, key };
  } catch (error) {
    throw error instanceof BoardError
      ? extended(error, `Task ${key} was created, but may not be in ${column}. ${next}`)
      : error;
  }
}

function extended(error: BoardError, advice: string): BoardError {
  return new BoardError(error.kind, `${error.message}\n${advice}`, error.retryAfterMs);
}
