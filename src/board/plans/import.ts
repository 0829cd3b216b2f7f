import type { Memory } from '../../store/memory.ts';
import { digest } from '../../text/digest.ts';
import { type Board, isBoardError } from '../board.ts';
import type { Column, Task } from '../records.ts';
import { groupBy, type Step } from './check.ts';
import { comparable, type PlannedCard } from './plan.ts';

export interface Imported {
  /** A dry run has none for a new card. */
  key?: string;
  title: string;
  added: boolean;
  /** Where a new card goes. */
  column?: Column;
}

export interface ImportRequest {
  board: Board;
  tasks: Task[];
  column: Column;
  /** Absent in a dry run. `begun` names the cards whose adding has started, and is not known to have ended. */
  into?: { project: string; begun: Memory<string[]> };
}

/** Adds the cards that the project lacks. Each is created with its dependencies, so none is claimable too early. */
export async function* importPlan(steps: Step[], request: ImportRequest): AsyncGenerator<Imported> {
  const { board, into } = request;
  const tasks = matchTasks(steps, request.tasks);
  const times = new Map<string, number>();
  const begun = new Set(into?.begun.read());
  for (const { card, after } of steps) {
    const { fields, column = request.column } = card;
    const name = fields.githubIssueUrl ?? comparable(fields.title);
    times.set(name, (times.get(name) ?? 0) + 1);
    const mark = digest(name, times.get(name));
    let task = tasks.get(card);
    const added = !task || (begun.has(mark) && (await isHalfAdded(board, task, column)));
    if (into && added) {
      // The embedded board adds a card in one write.
      if (board.place) into.begun.write([...begun.add(mark)]);
      const dependsOn = after.map((other) => (typeof other === 'string' ? other : (tasks.get(other) as Task).key));
      if (task) await board.place?.(task, fields.readiness, column);
      else task = await board.add(into.project, { ...fields, dependsOn }, column);
      tasks.set(card, task);
    }
    if (into && begun.delete(mark)) into.begun.write([...begun]);
    yield { key: task?.key, title: fields.title, added, column: added ? column : undefined };
  }
}

/** A card is the task with its issue or, without one, its title. Equal titles pair off, by their details if they can. */
function matchTasks(steps: Step[], tasks: Task[]): Map<PlannedCard, Task> {
  type Text = Pick<PlannedCard['fields'], 'title' | 'details' | 'githubIssueUrl'>;
  const names = [
    (text: Text) => text.githubIssueUrl,
    (text: Text) => `${text.title}\0${text.details ?? ''}`,
    (text: Text) => text.title,
  ];
  const matches = new Map<PlannedCard, Task>();
  const free = new Set(tasks);
  for (const nameOf of names) {
    const groups = groupBy([...free], nameOf);
    for (const { card } of steps) {
      if (matches.has(card) || (card.fields.githubIssueUrl && nameOf !== names[0])) continue;
      const task = groups.get(comparable(nameOf(card.fields) ?? ''))?.shift();
      if (task && free.delete(task)) matches.set(card, task);
    }
  }
  return matches;
}

export async function isHalfAdded(board: Board, task: Task, column: Column): Promise<boolean> {
  try {
    return (await board.card(task.id)).column === 'ready' && column !== 'ready';
  } catch (error) {
    if (isBoardError(error, 'not-found')) return task.status !== 'denied';
    throw error;
  }
}
