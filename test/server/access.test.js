import { once } from 'node:events';
import { request } from 'node:http';
import { describe, expect, test } from 'vitest';
import { createToken } from '../../src/board/embedded/tokens.ts';
import { ROUTES } from '../../src/server/routes.ts';
import { PASSWORD, served } from './served.js';

const lineOf = ({ method, path }) => `${method} ${path}`;
const guarded = ROUTES.filter(({ access }) => access !== 'anyone');
const bearer = ({ token }) => ({ authorization: `Bearer ${token}` });
const PRIVATE = 'confidential';

/** VP with one of everything, and for each route a request that names it and that its schema takes. */
async function furnished() {
  const server = await served();
  const { ok, plan, store, projects } = server;
  const card = await plan({ title: PRIVATE });
  const { item: worker } = await ok('POST /api/workers', { projectId: 'VP', name: PRIVATE });
  await ok('POST /api/board/claim', { projectId: 'VP', assignee: PRIVATE });
  await ok('POST /api/board/VP-1/handover', { assignee: PRIVATE, branchName: PRIVATE, headSha: 'abcd' });
  const { review } = await ok('POST /api/board/claim', { projectId: 'VP', assignee: PRIVATE, mode: 'review' });
  const machine = {
    key: 'k'.repeat(43),
    name: 'x',
    agents: ['x'],
    workspaces: [{ name: 'x', path: PRIVATE, busy: false }],
  };
  const order = { projectId: 'VP', machine: 'x', workspace: 'x', agent: 'x', prompt: PRIVATE, action: 'show' };
  const admin = await server.signIn();
  await ok('POST /api/machines/sync', { projectId: 'VP', ...machine });
  const { item: run } = await ok('POST /api/runs', order, admin);
  const { item: action } = await ok('POST /api/workspace-actions', order, admin);
  const fields = {
    ...{ projectId: 'VP', title: 'x', key: 'X', name: 'x', assignee: PRIVATE, worker: 'x', answer: 'x', feedback: 'x' },
    ...{ score: 1, reason: 'x', dependsOnId: '1', dependsOnIds: [], verdict: 'released', outcome: 'failed' },
    ...{ id: 'run', startedAt: card.createdAt, sequence: 1, text: PRIVATE, headSha: 'abcd', truncated: false },
  };
  Object.assign(fields, { branch: PRIVATE, head: 'a'.repeat(40), tree: 'b'.repeat(40), files: 1, machine: PRIVATE });
  Object.assign(fields, { bytes: 1, sha256: 'c'.repeat(64), data: 'eA==' });
  const { item: handoff } = await ok('POST /api/handoffs', fields);
  const piece = { ...fields, kind: 'agent', status: 'running' };
  await ok('POST /api/ideas/VP-1/transcripts', piece);
  await ok('PUT /api/ideas/VP-1/diff', fields);
  const asking = { projectId: 'VP', kind: 'permission', status: 'waiting', tool: 'Bash', text: PRIVATE };
  await ok('PUT /api/requests/0000000000', asking);
  await ok('POST /api/requests/0000/decision', { status: 'allowed', lasting: 'always' }, admin);
  await ok('PUT /api/requests/1111111111', { ...asking, text: `${PRIVATE} too` });
  const names = {
    request: '1111111111',
    rule: (await ok('GET /api/permission-rules')).items[0].id,
    worker: worker.id,
    review: review.id,
    transcript: 'run',
    other: '1',
    token: 'x',
    run: run.id,
    action: action.id,
    handoff: handoff.id,
    part: '0',
  };
  const spellings = [
    { ...names, project: 'vp', task: 'VP-1', card: 'VP-1' },
    { ...names, project: projects[0].id, task: card.ideaId, card: card.id },
    { ...names, project: 'VP', task: '1', card: '1' },
  ];
  function requestsFor(route) {
    const body = [
      fields,
      piece,
      { ...fields, status: 'idle' },
      asking,
      { status: 'allowed' },
      { ...order, ...machine, from: '0-0', to: '0-1', text: 'x' },
    ].find((one) => route.input.safeParse(one).success);
    return spellings.map((params) => {
      const line = lineOf(route).replace(/:(\w+)/g, (_, name) => params[name] ?? expect.fail(`Name a :${name}`));
      return route.inQuery ? [`${line}?projectId=VP&worker=x`, undefined] : [line, body];
    });
  }
  const tables = store.all("SELECT name FROM sqlite_schema WHERE type = 'table' AND name != 'tokens'");
  const contents = () => JSON.stringify(tables.map(({ name }) => store.all(`SELECT * FROM ${name}`)));
  return { ...server, requestsFor, contents, card, worker };
}

test('only these routes are open to anyone', () => {
  expect(ROUTES.filter(({ access }) => access === 'anyone').map(lineOf)).toEqual([
    'GET /api/health',
    'GET /api/mcp-info',
    'GET /openapi.json',
    'GET /login',
    'POST /api/auth/login',
    'POST /api/auth/logout',
    'GET /api/auth/me',
  ]);
});

test('every other route refuses a missing, unknown or revoked token, and an ended session', async () => {
  const { send, ok, signIn, tokenFor, projects, token, requestsFor, contents } = await furnished();
  const [admin, revoked] = [await signIn(), tokenFor(projects[0])];
  await ok(`POST /api/tokens/${revoked.item.id}/revoke`, undefined, admin);
  await ok('POST /api/auth/logout', undefined, admin);
  const before = contents();
  const strangers = [{}, bearer({ token: `${token}x` }), { authorization: `bearer ${token}` }, bearer(revoked), admin];
  for (const route of guarded) {
    for (const headers of strangers) {
      const { status, body } = await send(...requestsFor(route)[0], headers);
      expect([status, body], lineOf(route)).toEqual([401, { error: 'Authentication required' }]);
    }
  }
  expect(contents()).toBe(before);
});

test("every route gives another project's token nothing, and lets it change nothing", async () => {
  const { send, store, projects, requestsFor, contents } = await furnished();
  const outsider = bearer(createToken(store, 'Outsider', [projects[1].id], true));
  const before = contents();
  for (const route of guarded) {
    const namesProject =
      route.path.includes(':project') || !route.path.includes(':') || lineOf(route).startsWith('PUT /api/requests');
    const expected = lineOf(route) === 'GET /api/projects' ? 200 : route.access === 'admin' || namesProject ? 403 : 404;
    for (const request of requestsFor(route)) {
      const { status, body } = await send(...request, outsider);
      expect(status, request[0]).toBe(expected);
      expect(JSON.stringify(body), request[0]).not.toContain(PRIVATE);
    }
    if (route.method !== 'GET' || route.path.includes(':') || route.path === '/api/events') continue;
    const unfiltered = JSON.stringify((await send(lineOf(route), undefined, outsider)).body);
    for (const text of [PRIVATE, projects[0].id]) expect(unfiltered, route.path).not.toContain(text);
  }
  expect(contents()).toBe(before);
});

test("another project's tasks and workers cannot be named in a body either", async () => {
  const { send, ok, plan, tokenFor, projects, worker } = await furnished();
  const outsider = bearer(tokenFor(projects[1]));
  await plan({ projectId: 'OT' });
  const statusOf = async (line, body) => (await send(line, body, outsider)).status;
  expect(await statusOf('PATCH /api/ideas/OT-1', { dependsOn: ['VP-1'] })).toBe(404);
  expect(await statusOf('POST /api/board/claim', { projectId: 'OT', assignee: 'w', task: 'VP-1' })).toBe(404);
  expect(await statusOf('POST /api/ideas/OT-1/runs', { outcome: 'done', workerId: worker.id })).toBe(404);
  expect((await ok('GET /api/ideas/1', undefined, outsider)).item.key).toBe('OT-1');
  expect((await send('GET /api/board?projectId=NO', undefined, outsider)).body.error).not.toContain('VP');
  const { item } = await ok('POST /api/workers', { projectId: 'OT', name: 'w' }, outsider);
  const beat = await ok(`POST /api/workers/${item.id}/heartbeat`, { status: 'working', task: 'VP-1' }, outsider);
  expect(beat.instructions).toEqual([{ type: 'cancel', reason: 'The task does not exist', taskId: 'VP-1' }]);
});

test("a worker's token is refused on every route that is for a person", async () => {
  const { send, requestsFor, contents } = await furnished();
  const personal = ROUTES.filter(({ access }) => access === 'person');
  const ofConsole = ROUTES.filter(({ path }) => /^\/api\/(machines|runs|workspace-actions)/.test(path));
  expect(ofConsole.filter((route) => !personal.includes(route)).map(lineOf)).toEqual([
    'POST /api/machines/sync',
    'POST /api/runs/:run/transcript',
  ]);
  const before = contents();
  for (const route of personal) {
    const { status, body } = await send(...requestsFor(route)[0]);
    expect([status, body.error], lineOf(route)).toEqual([403, expect.stringContaining('--person')]);
  }
  expect(contents()).toBe(before);
});

test('a token that is revoked while its request arrives gets nothing', async () => {
  const { url, ok, signIn, tokenFor, projects } = await served();
  const revoked = tokenFor(projects[0]);
  const headers = { ...bearer(revoked), 'content-type': 'application/json', expect: '100-continue' };
  const slow = request(`${url}/api/ideas`, { method: 'POST', headers });
  await once(slow, 'continue');
  await ok(`POST /api/tokens/${revoked.item.id}/revoke`, undefined, await signIn());
  const [response] = await once(slow.end('{"title":"Late"}'), 'response');
  expect(response.resume().statusCode).toBe(401);
});

describe('the admin', () => {
  test('signs in with the link once, and a look at it with HEAD does not use it up', async () => {
    const { send, ok, link, url } = await served();
    const path = link.slice(url.length);
    expect((await send(`HEAD ${path}`, undefined, {})).headers['set-cookie']).toBeUndefined();
    const { status, headers } = await send(`GET ${path}`, undefined, { 'sec-fetch-site': 'cross-site' });
    expect([status, headers.location]).toEqual([303, expect.stringMatching(/^\/#key=[\w-]{43}$/)]);
    expect(headers['set-cookie'][0]).toMatch(/^vibepod_session=[\w-]{43}; Path=\/; HttpOnly; SameSite=Lax$/);
    const cookie = headers['set-cookie'][0].split(';')[0];
    const session = { cookie, 'x-session-key': headers.location.split('=')[1] };
    expect(await ok('GET /api/auth/me', undefined, session)).toEqual({ authenticated: true, username: 'admin' });
    expect(await ok('GET /api/auth/me')).toEqual({ authenticated: false });
    for (const again of [path, '/login', '/login?code=']) expect((await send(`GET ${again}`)).status).toBe(401);
    const browser = await send(`GET ${path}`, undefined, { accept: 'text/html' });
    expect([browser.status, browser.headers.location, browser.headers['set-cookie']]).toEqual([303, '/', undefined]);
  });

  test("needs both the cookie and its own key in a browser's session, on every route", async () => {
    const { send, ok, link, url, requestsFor } = await furnished();
    const byLink = await send(`GET ${link.slice(url.length)}`, undefined, {});
    const byPassword = await send('POST /api/auth/login', { username: 'admin', password: PASSWORD, withKey: true }, {});
    const cookies = [byLink, byPassword].map(({ headers }) => headers['set-cookie'][0].split(';')[0]);
    const keys = [byLink.headers.location.split('=')[1], byPassword.body.key];
    for (const [index, cookie] of cookies.entries()) {
      for (const half of [{ cookie }, { cookie, 'x-session-key': keys[1 - index] }, { 'x-session-key': keys[index] }]) {
        for (const route of guarded) {
          expect((await send(...requestsFor(route)[0], half)).status, lineOf(route)).toBe(401);
        }
        expect((await send('GET /login', undefined, { ...half, accept: 'text/html' })).headers.location).toBe('/');
        await ok('POST /api/auth/logout', undefined, half);
      }
      const whole = { cookie, 'x-session-key': keys[index] };
      expect((await send('GET /api/tokens', undefined, whole)).status).toBe(200);
      await ok('POST /api/auth/logout', undefined, whole);
      expect((await send('GET /api/tokens', undefined, whole)).status).toBe(401);
    }
  });

  test('needs only the cookie in a client that asks for no key', async () => {
    const { send } = await served();
    const { body, headers } = await send('POST /api/auth/login', { username: 'admin', password: PASSWORD }, {});
    expect(body).toEqual({ authenticated: true, username: 'admin' });
    const cookie = headers['set-cookie'][0].split(';')[0];
    expect((await send('GET /api/tokens', undefined, { cookie })).status).toBe(200);
  });

  test('gets ten wrong passwords a minute', async () => {
    const { send } = await served();
    const login = (password, username = 'admin') => send('POST /api/auth/login', { username, password });
    expect((await login(PASSWORD, 'root')).status).toBe(401);
    for (let guess = 1; guess < 10; guess++) expect((await login(`${guess}`)).status).toBe(401);
    expect(await login(PASSWORD)).toMatchObject({ status: 429, headers: { 'retry-after': expect.any(String) } });
  });

  test('creates projects and tokens, whose secrets are shown once and never stored', async () => {
    const { send, ok, signIn, store, projects } = await served();
    const admin = await signIn();
    const statusOf = async (line, body) => (await send(line, body, admin)).status;
    const { item: project } = await ok('POST /api/projects', { key: 'NEW', title: 'New one' }, admin);
    expect(await statusOf('POST /api/projects', { key: 'NEW', title: 'Again' })).toBe(409);
    expect(await statusOf('POST /api/projects', { key: 'new', title: 'Lower' })).toBe(400);
    expect(await statusOf('POST /api/tokens', { name: 'Key', projectIds: ['NEW'] })).toBe(404);
    expect(await statusOf('POST /api/tokens', { name: 'None', projectIds: [] })).toBe(400);

    const created = await ok('POST /api/tokens', { name: 'Desk', project_ids: [project.id] }, admin);
    expect(created.token).toMatch(/^vbp_[\w-]{43}$/);
    const keys = async (headers) => (await ok('GET /api/projects', undefined, headers)).items.map(({ key }) => key);
    expect(await keys(bearer(created))).toEqual(['NEW']);
    expect(await keys({ ...admin, ...bearer(created) })).toEqual(['NEW', 'OT', 'VP']);
    await ok(`PATCH /api/tokens/${created.item.id}`, { projectIds: [projects[1].id] }, admin);
    expect(await keys(bearer(created))).toEqual(['OT']);
    const { items } = await ok('GET /api/tokens', undefined, admin);
    expect(items[0]).toMatchObject({ name: 'Desk', projects: [{ key: 'OT' }], lastUsedAt: expect.any(String) });
    expect(JSON.stringify([items, store.all('SELECT * FROM tokens')])).not.toContain(created.token.slice(4));
  });
});

test('a name that was not allowed gets nothing, even with a session', async () => {
  const { send, signIn } = await served();
  const admin = await signIn();
  const statusAt = async (host) => (await send('GET /api/projects', undefined, { ...admin, host })).status;
  for (const host of ['localhost:1', 'Board.Test', '[::1]:1', '192.0.2.1'])
    expect(await statusAt(host), host).toBe(200);
  for (const host of ['rebound.test', 'localhost.rebound.test', '127.0.0.1.rebound.test:1', 'a.board.test']) {
    expect(await statusAt(host), host).toBe(400);
  }
});

test("another site cannot use the admin's session, or frame the page", async () => {
  const { send, signIn, url } = await served();
  const admin = await signIn();
  const pause = (headers, body) => send('POST /api/projects/VP/automation/pause', body, { ...admin, ...headers });
  for (const origin of ['http://other.test', 'null', 'http://127.0.0.1:1'])
    expect((await pause({ origin })).status).toBe(403);
  expect((await pause({ 'sec-fetch-site': 'same-site' })).status).toBe(403);
  expect((await pause({ 'content-type': 'text/plain' }, '{}')).status).toBe(400);
  expect((await send('GET /api/projects/VP/automation')).body.paused).toBe(false);
  const { status, headers } = await pause({ origin: url, 'sec-fetch-site': 'same-origin' });
  expect(status).toBe(200);
  expect(headers['content-security-policy']).toMatch(/^default-src 'none';.*frame-ancestors 'none'/);
  expect(headers).not.toHaveProperty('access-control-allow-origin');
});
