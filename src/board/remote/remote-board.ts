import { type Board, BoardError, type Claim, type Instruction, isBoardError } from '../board.ts';
import { cleanEnding, cleanFields, cleanHeartbeat, cleanMessage, cleanNote, cleanReport } from '../clean.ts';
import type { Automation, Card, Project, Review, ReviewState, Task, Worker } from '../records.ts';
import { addTask, placeTask } from './add.ts';
import { remoteAccepts, servedRoutes } from './extensions.ts';
import { featureDetector } from './features.ts';
import { connect } from './http.ts';
import { peek } from './peek.ts';
import { heldReviews, item, items, listCards, listReports, listTasks, readReviewState } from './reads.ts';
import { api, query } from './routes.ts';
import { answerInDetails, asBlocked, asFailed, reworkInDetails } from './without-questions.ts';

type Beat = { item: Worker; instructions: Instruction[]; heartbeatSeconds: number };
// The API's description leaves open whether the review is beside the item or in it.
type WireClaim = { claimed: boolean; item: Claim; review?: Review; paused?: boolean; reason: string };

/** A vibepod-board over HTTP. Routes beyond the core are used only once the board has said that it has them. */
export function remoteBoard(address: string, token: string): Board {
  const { origin, pathname } = new URL(address);
  const url = origin + pathname.replace(/\/+$/, '');
  const http = connect(url, token);
  const features = featureDetector(http);

  return {
    id: url,
    features,
    projects: () => items(http, api`/projects`),

    async register({ project, ...rest }) {
      if (rest.mode === 'review') await requireReviews();
      const reply = await http.call<Beat>('POST', api`/workers`, 'item', { projectId: project, ...rest });
      return { worker: reply.item, heartbeatSeconds: reply.heartbeatSeconds };
    },
    async heartbeat(id, beat) {
      const reply = await http.call<Beat>('POST', api`/workers/${id}/heartbeat`, 'instructions', cleanHeartbeat(beat));
      const instructions = reply.instructions.filter(({ type }) => ['pause', 'stop', 'cancel'].includes(type));
      return { instructions, heartbeatSeconds: reply.heartbeatSeconds };
    },
    async signOff(id) {
      await post(api`/workers/${id}/sign-off`).catch((error) => {
        if (!isBoardError(error, 'not-found')) throw error;
      });
    },

    async claim({ project, ...rest }) {
      if (rest.mode === 'review') await requireReviews();
      const reply = await http.call<WireClaim>('POST', api`/board/claim`, 'claimed', { projectId: project, ...rest });
      if (!reply.claimed) return { claimed: false, ...(reply.paused && { paused: true }), reason: reply.reason };
      const { task, card, review = reply.review } = reply.item;
      if (rest.mode !== 'review') return { claimed: true, task, card };
      if (review) return { claimed: true, task, card, review };
      // The board was replaced by an older one since we asked, and has handed out a Planned card.
      await post(api`/board/${task.id}/release`, { assignee: rest.assignee, outcome: 'released' });
      throw noReviews();
    },
    async peek(request) {
      if (request.mode === 'review') await requireReviews();
      return peek(http, request);
    },
    handOver: (task, request) => keyed<Card>(task, () => post(api`/board/${task}/handover`, cleanEnding(request))),
    async release(task, request) {
      const ending = cleanEnding(request);
      const body = (await isUnknownOutcome(ending)) ? asBlocked(ending) : ending;
      return keyed<Card>(task, () => post(api`/board/${task}/release`, body));
    },
    addReport: async (task, report) =>
      post(api`/ideas/${task}/runs`, cleanReport((await isUnknownOutcome(report)) ? asFailed(report) : report)),
    reports: (task, limit = 20) => listReports(http, task, limit),
    history: async (task) => items(http, api`/ideas/${task}/history`),

    async submitReview(task, request) {
      await requireReviews();
      return http.call<ReviewState>('POST', api`/board/${task}/review`, 'items', cleanEnding(request));
    },
    reviews: (task) => requireReviews().then(() => readReviewState(http, task)),
    heldReviews: (project, reviewer) => requireReviews().then(() => heldReviews(http, project, reviewer.trim())),
    async setReviewLimits(project, limits) {
      await requireReviews();
      await patch<Project>(api`/projects/${project}/settings`, limits);
    },

    async answer(task, text) {
      const answer = cleanMessage('answer', text);
      if (!(await features()).questions) return answerInDetails(http, task, answer);
      return keyed<Card>(task, () => post(api`/board/${task}/answer`, { answer }));
    },
    async rework(task, text) {
      const feedback = cleanMessage('feedback', text);
      if (!(await features()).questions) return reworkInDetails(http, task, feedback);
      return keyed<Card>(task, () => post(api`/board/${task}/rework`, { feedback }));
    },

    task: async (task) => item(http, api`/ideas/${task}`),
    tasks: (project, filter) => listTasks(http, project, filter?.assignee),
    card: async (task) => item(http, api`/board/${task}`),
    cards: (project, filter) => listCards(http, project, filter?.column),
    add: async (project, fields, column) => addTask(http, project, cleanFields(fields), column),
    place: (task, readiness, column) => placeTask(http, task, readiness, column),
    edit: (task, fields) => keyed<Task>(task, () => patch(api`/ideas/${task}`, cleanFields(fields))),
    move: (task, column) => keyed<Card>(task, () => patch(api`/board/${task}`, { column })),

    async workers(projectId) {
      const path = api`/workers` + query({ projectId });
      const reply = await http.call<{ items: Worker[]; automation: Automation }>('GET', path, 'items');
      return { workers: reply.items, automation: reply.automation };
    },
    pause: async (project, reason) =>
      http.call<Automation>('POST', api`/projects/${project}/automation/pause`, 'paused', {
        reason: cleanNote(reason),
      }),
    resume: async (project) => http.call<Automation>('POST', api`/projects/${project}/automation/resume`, 'paused'),
    stopWorker: async (id) => post(api`/workers/${id}/stop`),
    cancel: (task, reason) => keyed<Card>(task, () => post(api`/board/${task}/cancel`, { reason: cleanNote(reason) })),

    accepts: remoteAccepts(http, features),
    served: servedRoutes(http),

    close: () => http.close(),
  };

  async function requireReviews(): Promise<void> {
    if (!(await features()).reviews) throw noReviews();
  }

  function noReviews(): BoardError {
    return new BoardError('invalid', `The board at ${url} has no reviews. Upgrade it, or review its cards yourself.`);
  }

  async function isUnknownOutcome({ outcome }: { outcome: string }): Promise<boolean> {
    return outcome === 'needs_input' && !(await features()).questions;
  }

  async function post<Item>(path: string, body?: object): Promise<Item> {
    return (await http.call<{ item: Item }>('POST', path, 'item', body)).item;
  }

  async function patch<Item>(path: string, body: object): Promise<Item> {
    return (await http.call<{ item: Item }>('PATCH', path, 'item', body)).item;
  }

  /** Replies to writes omit the key. It is looked up first, so that a write that worked is never reported as failed. */
  async function keyed<Item>(task: string, write: () => Promise<Item>): Promise<Item> {
    const isKey = /^[a-z]{1,3}-\d+$/i.test(task.trim());
    const key = isKey ? task.trim().toUpperCase() : (await item<Task>(http, api`/ideas/${task}`)).key;
    return { ...(await write()), key };
  }
}
