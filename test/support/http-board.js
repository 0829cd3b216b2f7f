// A vibepod-board on loopback, with a project VP, that a test can watch and make misbehave.
import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { claimRoutes } from './http-board-claims.js';
import { planningRoutes } from './http-board-planning.js';
import { reviewRoutes } from './http-board-reviews.js';
import { BoardState, Refusal, refuse } from './http-board-state.js';
import { workerRoutes } from './http-board-workers.js';

const CREATES = ['POST /api/workers', 'POST /api/ideas', 'POST /api/ideas/*/runs'];

const DEFAULTS = {
  /** `newer` adds questions, rework and reviews. */
  revision: 'core',
  leaseSeconds: 900,
  maxAttempts: 3,
  heartbeatSeconds: 15,
  offlineSeconds: 60,
  /** False: only a claim sweeps expired claims, as between two of a real board's sweeps. */
  sweep: true,
  /** False: a board that has planning only. */
  workerRoutes: true,
  /** A path that the board is served under, such as `/kanban`. */
  prefix: '',
};

/**
 * A request is `{ method, path, query, headers, body, line }`, with `line` like `POST /api/board/claim`, and gains
 * `status` and `reply` once the board has applied it. A `match` is a RegExp for `line`, or a function of the request.
 *
 * A fault is an object with any of these:
 *   delay                  milliseconds or a promise to wait for first
 *   status, headers, body  answer this, and apply nothing (`apply: true` applies the request all the same)
 *   hang                   never answer, and apply nothing (likewise)
 *   reset                  hang up, and apply nothing
 *   drop                   apply the request, then hang up
 *   cut                    apply the request, then hang up halfway through the body
 *   repeat                 apply the request twice, and send the second answer
 */
export async function startHttpBoard(options = {}) {
  const settings = { ...DEFAULTS, ...options };
  const token = `vbp_${randomBytes(32).toString('base64url')}`;
  const state = new BoardState(settings);
  const routes = {
    ...planningRoutes(state),
    ...(settings.workerRoutes && { ...claimRoutes(state), ...workerRoutes(state) }),
    ...(state.newer && reviewRoutes(state)),
    'GET /api/mcp-info': () => ({
      tools: [
        ...(settings.workerRoutes ? ['claim_next_task', 'register_worker', 'add_run_report'] : []),
        ...(state.newer ? ['answer_task_question', 'submit_review', 'remove_worker'] : []),
      ],
    }),
  };
  const requests = [];
  const hooks = new Set();
  const changes = new EventEmitter().setMaxListeners(0);
  const project = state.addProject('VP', 'VibePod');

  function route({ method, path, query, body }) {
    if (settings.sweep) state.sweep();
    for (const [pattern, handle] of Object.entries(routes)) {
      const found = `${method} ${path}`.match(`^${pattern.replace('*', '([^/]+)')}$`);
      if (!found) continue;
      const reply = handle({ query, body }, found[1] && decodeURIComponent(found[1]));
      return { status: CREATES.includes(pattern) ? 201 : 200, reply };
    }
    return method === 'POST'
      ? { status: 405, reply: { detail: 'Method Not Allowed' } }
      : { status: 404, reply: { detail: 'Not Found' } };
  }

  function answer(request, bytes) {
    try {
      if (request.headers.authorization !== `Bearer ${token}`) refuse(401, 'Authentication required');
      if (bytes.length > 2 * 1024 * 1024) refuse(413, 'Request body too large');
      const isJson = request.headers['content-type']?.startsWith('application/json') && request.body !== undefined;
      if (bytes.length > 0 && !isJson) refuse(400, 'Validation failed');
      // The database takes neither NUL nor half a surrogate pair.
      if (/(?<!\\)(\\\\)*\\u(0000|d[89a-f])/.test(bytes)) refuse(500, 'Internal Server Error');
      return copy(route(request));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { status: error.status, reply: error.body };
    }
  }

  async function serve(incoming, response) {
    const bytes = await buffer(incoming).catch(() => undefined);
    if (!bytes) return;
    const { pathname, searchParams: query } = new URL(incoming.url, 'http://board');
    const path = pathname.startsWith(settings.prefix) ? pathname.slice(settings.prefix.length) : '/outside-the-prefix';
    const { method, headers } = incoming;
    const request = { method, path, query, headers, body: readJson(bytes), line: `${method} ${path}` };
    requests.push(request);
    let fault;
    for (const hook of [...hooks]) fault ??= await hook(request);
    fault ??= {};
    if (fault.delay) {
      changes.emit('change');
      await (typeof fault.delay === 'number' ? sleep(fault.delay, undefined, { ref: false }) : fault.delay);
    }
    if (fault.repeat) answer(request, bytes);
    if (fault.apply || !(fault.status || fault.hang || fault.reset)) Object.assign(request, answer(request, bytes));
    changes.emit('change');
    if (fault.hang) return;
    if (fault.reset || fault.drop) return response.destroy();
    const content = fault.status ? (fault.body ?? '') : request.reply;
    const payload = Buffer.from(typeof content === 'string' ? content : JSON.stringify(content));
    const usual = { 'content-type': 'application/json', 'content-length': payload.length };
    response.writeHead(fault.status ?? request.status, { ...usual, ...fault.headers });
    if (fault.cut) response.write(payload.subarray(0, payload.length >> 1), () => response.destroy());
    else response.end(payload);
  }

  const server = createServer({ keepAliveTimeout: 60_000 }, serve).listen(0, '127.0.0.1');
  await once(server, 'listening');

  /** Calls the API directly, as a person at the board's page would: not logged, and never faulted. */
  function call(method, address, body) {
    const { pathname: path, searchParams: query } = new URL(address, 'http://board');
    const { status, reply } = route({ method, path, query, body });
    return status < 300 ? copy(reply) : refuse(status, `No route ${method} ${path}`);
  }

  function intercept(hook) {
    hooks.add(hook);
    return () => hooks.delete(hook);
  }

  return {
    url: `http://127.0.0.1:${server.address().port}${settings.prefix}`,
    token,
    project,
    server,
    requests,
    call,
    /** `hook(request)` may return a fault, or a promise of one. Returns a function that removes the hook. */
    intercept,

    /** Gives the next `times` matching requests this fault. Returns a function that ends it early. */
    fail(match, fault, times = 1) {
      let left = times;
      return intercept((request) => (matches(match, request) && left-- > 0 ? fault : undefined));
    },

    /** The `count`th matching request, past or future. */
    async waitFor(match, count = 1) {
      for (;;) {
        const found = requests.filter((request) => matches(match, request))[count - 1];
        if (found) return found;
        await once(changes, 'change');
      }
    },

    /** Puts a card in Planned, given a title or the fields of a task, and returns the task. */
    plan(fields = 'A task') {
      const { column = 'planned', readiness, ...rest } = typeof fields === 'string' ? { title: fields } : fields;
      const { id } = call('POST', '/api/ideas', { projectId: 'VP', title: 'A task', ...rest }).item;
      call('POST', `/api/ideas/${id}/ready`, { readiness: readiness && { score: readiness, reason: 'Scored' } });
      call('PATCH', `/api/board/${id}`, { column });
      return call('GET', `/api/ideas/${id}`).item;
    },

    addProject: (key, title = key, access = {}) => state.addProject(key, title, access),
    tasks: () => call('GET', '/api/ideas').items.sort((a, b) => a.taskNumber - b.taskNumber),
    cards: () => state.cards.map(({ id }) => call('GET', `/api/board/${id}`).item),
    workers: () => call('GET', '/api/workers').items,
    task: (key) => call('GET', `/api/ideas/${key}`).item,
    card: (key) => call('GET', `/api/board/${key}`).item,
    /** Both newest first. */
    history: (key) => call('GET', `/api/ideas/${key}/history`).items,
    runs: (key) => copy(state.runsOf(state.task(key))),

    reviews: (key) => call('GET', `/api/board/${key}/reviews`),

    advance(seconds) {
      state.clockOffset += seconds * 1000;
    },

    expire(key) {
      state.card(key).claimExpiresAt = state.stamp();
      if (settings.sweep) state.sweep();
    },

    remove(key) {
      const task = state.task(key);
      state.cards.splice(state.cards.indexOf(state.cardOf(task)), 1);
      state.tasks.splice(state.tasks.indexOf(task), 1);
    },

    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

const matches = (match, request) => (match instanceof RegExp ? match.test(request.line) : match(request));
const copy = (value) => JSON.parse(JSON.stringify(value));

function readJson(bytes) {
  try {
    return JSON.parse(bytes);
  } catch {
    return undefined;
  }
}
