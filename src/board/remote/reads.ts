import type { Card, Column, Review, ReviewState, StoredReport, Task } from '../records.ts';
import { openReviewOf } from '../review-rules.ts';
import type { Http } from './http.ts';
import { api, query } from './routes.ts';

/** A card as the listing gives it. */
type WireCard = Omit<Card, 'key' | 'ideaId'> & { ideaId?: string };

const RUNS_PER_PAGE = 100;

export async function item<Item>(http: Http, path: string): Promise<Item> {
  return (await http.call<{ item: Item }>('GET', path, 'item')).item;
}

export async function items<Item>(http: Http, path: string): Promise<Item[]> {
  return (await http.call<{ items: Item[] }>('GET', path, 'items')).items;
}

export async function listTasks(http: Http, projectId: string, assignee?: string): Promise<Task[]> {
  // The board splits this filter on commas, so a name that has one is matched here.
  const filter = assignee?.includes(',') ? undefined : assignee;
  const tasks = await items<Task>(http, api`/ideas` + query({ projectId, assignee: filter }));
  return tasks
    .filter((task) => assignee === undefined || task.assignee === assignee.trim())
    .sort((a, b) => a.taskNumber - b.taskNumber);
}

/** The board's listing has neither keys nor the work order, so both come from a second route. */
export async function listCards(http: Http, projectId: string, column?: Column): Promise<Card[]> {
  const path = api`/board` + query({ projectId, column });
  const { columns } = await http.call<{ columns: Record<string, WireCard[]> }>('GET', path, 'columns');
  const order = await items<{ id: string; taskId: string }>(http, api`/work-order` + query({ projectId }));
  const cards = new Map(Object.values(columns).flatMap((list) => list.map((card) => [card.ideaId, card] as const)));
  return order.flatMap(({ id, taskId }) => {
    const card = cards.get(id);
    return card && (!column || card.column === column) ? { ...card, ideaId: id, key: taskId } : [];
  });
}

export async function listReports(http: Http, task: string, limit: number): Promise<StoredReport[]> {
  const reports: StoredReport[] = [];
  let before: string | undefined;
  do {
    const size = String(Math.min(limit - reports.length, RUNS_PER_PAGE));
    const path = api`/ideas/${task}/runs` + query({ limit: size, before });
    const page = await http.call<{ items: StoredReport[]; nextCursor?: string }>('GET', path, 'items');
    reports.push(...page.items);
    before = page.items.length > 0 ? page.nextCursor : undefined;
  } while (before && reports.length < limit);
  // Early boards ignore the limit.
  return reports.slice(0, limit);
}

export async function readReviewState(http: Http, task: string): Promise<ReviewState> {
  return http.call<ReviewState>('GET', api`/board/${task}/reviews`, 'items');
}

/** No route lists a name's reviews, so each card that may have an open one is asked. */
export async function heldReviews(http: Http, projectId: string, name: string): Promise<Review[]> {
  const held: Review[] = [];
  for (const card of await listCards(http, projectId, 'review')) {
    const review = card.reviewState?.openReviews !== 0 && openReviewOf(await readReviewState(http, card.ideaId), name);
    if (review) held.push(review);
  }
  return held;
}
