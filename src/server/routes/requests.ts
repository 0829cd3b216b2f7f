import { z } from 'zod';
import { BoardError } from '../../board/board.ts';
import { cleanMessage } from '../../board/clean.ts';
import { answer } from '../../board/embedded/remarks.ts';
import { type Decision, LASTINGS, MOST_LISTED, REQUEST_KINDS, REQUEST_LIMITS } from '../../board/requests.ts';
import { findPaths } from '../../config/paths.ts';
import { wakeDaemon } from '../../runs/daemon/wake.ts';
import { keepCopy } from '../../runs/requests/copies.ts';
import { answerCard, type Decider, decide } from '../../runs/requests/decide.ts';
import { findRequest, isTaskKey, noSuchRequest } from '../../runs/requests/find.ts';
import { answered } from '../../runs/requests/inbox.ts';
import { listCardQuestions, listRequests, merge } from '../../runs/requests/listing.ts';
import { withdrawOrphans } from '../../runs/requests/orphans.ts';
import { type StoredRequest, shown } from '../../runs/requests/records.ts';
import { listRules, removeRule, type StoredRule } from '../../runs/requests/rules.ts';
import { watchOwners } from '../../runs/requests/watch-owners.ts';
import { int, intInQuery, note, optional, string, text, untrimmed } from '../fields.ts';
import { type Call, type Route, route } from '../route.ts';

const STATUSES = { question: /^(?!unread)/, permission: /^(?!unread|parked)/, notice: /^(unread|withdrawn)/ };

const FILING = {
  projectId: text,
  kind: z.enum(REQUEST_KINDS),
  status: z.enum(['waiting', 'parked', 'unread', 'expired', 'withdrawn']),
  // A limit in code points may be twice as many UTF-16 units.
  text: untrimmed.max(2 * REQUEST_LIMITS.detail + 100),
  choices: z
    .array(text.max(2 * REQUEST_LIMITS.choice))
    .max(REQUEST_LIMITS.choices)
    .default([]),
  tool: optional(string.max(2 * REQUEST_LIMITS.tool)),
  taskKey: optional(text),
  runId: optional(text.max(64)),
  machine: optional(text.max(255)),
  secondsLeft: optional(int(0, 366 * 86_400)),
};

const DECISION = {
  status: z.enum(['answered', 'allowed', 'denied', 'dismissed']),
  answer: note,
  lasting: z.enum(LASTINGS).default('once'),
  pattern: optional(text.max(REQUEST_LIMITS.detail)),
};

export const REQUEST_ROUTES: Route[] = [
  route(
    'GET /api/requests',
    { projectId: optional(text), limit: intInQuery(1, MOST_LISTED).default(100) },
    async (call) => {
      const { store, input } = call;
      const filter = { board: 'embedded', projects: keysOf(call, input.projectId), limit: input.limit };
      await watchOwners(store);
      return merge([listRequests(store, filter), listCardQuestions(store, filter)], input.limit);
    },
  ),
  route('GET /api/requests/:request', {}, async (call) => {
    await withdrawOrphans(call.store);
    const request = named(call);
    if (request) return { item: shown(request) };
    throw noSuchRequest(call.param('request'));
  }),
  route('PUT /api/requests/:request', FILING, ({ store, caller, param, input: { projectId, ...filing } }) => {
    const { kind, status } = filing;
    const project = caller.project(projectId);
    const card = filing.taskKey === undefined ? undefined : caller.task(filing.taskKey);
    const problem =
      (!/^[0-9a-f]{10}$/.test(param('request')) && "A request's id is 10 hex digits in lower case.") ||
      (!STATUSES[kind].test(status) && `A ${kind} cannot be ${status}.`) ||
      ((kind === 'permission') !== (filing.tool !== undefined) &&
        'A permission names its tool, and nothing else does.') ||
      (kind !== 'permission' && !filing.text.trim() && `A ${kind} must not be blank.`) ||
      (card && card.projectId !== project.id && `Task ${card.key} is not in ${project.key}.`);
    if (problem) throw new BoardError('invalid', problem);
    const copy = { ...filing, taskKey: card?.key, project: project.key, filedBy: caller.name };
    return { item: shown(keepCopy(store, param('request'), copy)) };
  }),
  route('POST /api/requests/:request/decision', DECISION, takeDecision, { access: 'person' }),

  route('GET /api/permission-rules', { projectId: optional(text) }, (call) => ({
    items: rulesOf(call, call.input.projectId),
  })),
  route(
    'DELETE /api/permission-rules/:rule',
    {},
    (call) => ({ item: removeRule(call.store, rulesOf(call), call.param('rule')) }),
    { access: 'person' },
  ),
];

async function takeDecision(call: Call<z.output<z.ZodObject<typeof DECISION>>>): Promise<object> {
  const { store, caller, feed, input } = call;
  const { status, lasting, pattern, answer: words = '' } = input;
  const decision: Decision =
    status === 'allowed'
      ? { status, lasting, pattern }
      : status === 'dismissed'
        ? { status }
        : { status, answer: words };
  const board: Decider['board'] = {
    id: 'embedded',
    card: async (key) => caller.card(key),
    answer: async (key, message) =>
      store.transaction(() => answer(store, caller.card(key), cleanMessage('answer', message), caller.name)),
  };
  const decider = { store, board, by: caller.name };
  await withdrawOrphans(store);
  const reference = call.param('request');
  const request = named(call);
  if (!request && !(isTaskKey(reference) && status === 'answered')) throw noSuchRequest(reference);
  const { item, effect } = request
    ? await decide(decider, request, decision)
    : answered(await answerCard(decider, reference, words), words);
  feed.wrote();
  if (effect === 'session') await wakeDaemon(findPaths(), store);
  return { item };
}

function named(call: Call<unknown>): StoredRequest | undefined {
  const keys = keysOf(call);
  const sees = ({ board, project }: StoredRequest): boolean => board === 'embedded' && keys.includes(project);
  return findRequest(call.store, call.param('request'), { board: 'embedded', sees });
}

function rulesOf(call: Call<unknown>, reference?: string): StoredRule[] {
  const keys = keysOf(call, reference);
  return listRules(call.store).filter(({ board, project }) => board === 'embedded' && keys.includes(project));
}

function keysOf({ caller }: Call<unknown>, reference?: string): string[] {
  return (reference === undefined ? caller.projects() : [caller.project(reference)]).map(({ key }) => key);
}
