import { type Board, type Claim, type Instruction, isBoardError } from '../board.ts';
import { cleanEnding, cleanFields, cleanHeartbeat, cleanNote, cleanReport } from '../clean.ts';
import type { Automation, Card, Task, Worker } from '../records.ts';
import { addTask } from './add.ts';
import { connect } from './http.ts';
import { peek } from './peek.ts';
import { item, items, listCards, listReports, listTasks } from './reads.ts';
import { api, query } from './routes.ts';

type Beat = { item: Worker; instructions: Instruction[]; heartbeatSeconds: number };
type WireClaim = { claimed: boolean; item: Claim; paused?: boolean; reason: string };

/** A vibepod-board over HTTP, using only the routes that every revision with workers has. */
export function remoteBoard(address: string, token: string): Board {
  const { origin, pathname } = new URL(address);
  const url = origin + pathname.replace(/\/+$/, '');
  const http = connect(url, token);

  return {
    id: url,
    projects: () => items(http, api`/projects`),

    async register({ project, ...rest }) {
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
      const reply = await http.call<WireClaim>('POST', api`/board/claim`, 'claimed', { projectId: project, ...rest });
      if (reply.claimed) return { claimed: true, task: reply.item.task, card: reply.item.card };
      return { claimed: false, ...(reply.paused && { paused: true }), reason: reply.reason };
    },
    peek: (request) => peek(http, request),
    handOver: (task, request) => keyed<Card>(task, () => post(api`/board/${task}/handover`, cleanEnding(request))),
    release: (task, request) => keyed<Card>(task, () => post(api`/board/${task}/release`, cleanEnding(request))),
    addReport: async (task, report) => post(api`/ideas/${task}/runs`, cleanReport(report)),
    reports: (task, limit = 20) => listReports(http, task, limit),
    history: async (task) => items(http, api`/ideas/${task}/history`),

    task: async (task) => item(http, api`/ideas/${task}`),
    tasks: (project, filter) => listTasks(http, project, filter?.assignee),
    card: async (task) => item(http, api`/board/${task}`),
    cards: (project, filter) => listCards(http, project, filter?.column),
    add: async (project, fields, column) => addTask(http, project, cleanFields(fields), column),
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

    close: () => http.close(),
  };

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
