import { median } from './measure.js';

const ROUNDS = 15;

/** The median time of each route, to the last byte of its reply, as one card after another goes through them all. */
export async function timeRoutes({ send, call, login }) {
  const times = new Map();
  for (let round = 0; round < ROUNDS; round++) await tour(round);
  const toured = [...times.keys()].map((line) => line.split('?')[0].replace(/{\w+}/g, '{}'));
  for (const [path, methods] of Object.entries((await call('GET /openapi.json')).paths)) {
    // These have suites of their own.
    if (/^\/api\/(handoffs|requests|permission-rules)/.test(path)) continue;
    const missing = Object.keys(methods).find(
      (method) => !toured.includes(`${method.toUpperCase()} ${path.replace(/{\w+}/g, '{}')}`),
    );
    // Only a worker that has been silent for a minute can be deleted.
    if (missing && `${missing} ${path}` !== 'delete /api/workers/{worker}')
      throw new Error(`${missing} ${path} is not timed.`);
  }
  return new Map([...times].map(([line, values]) => [line, median(values)]));

  async function tour(round) {
    const names = { project: 'VP', other: 'VP-1', transcript: 'run' };
    let cookie;
    async function go(line, body, asAdmin) {
      const start = performance.now();
      const response = await send(
        line.replace(/{(\w+)}/g, (_, name) => names[name]),
        body,
        asAdmin && { cookie },
      );
      const bytes = line.includes('/events')
        ? void response.body.on('error', () => {}).destroy()
        : await response.body.bytes();
      times.set(line, [...(times.get(line) ?? []), performance.now() - start]);
      cookie = response.headers['set-cookie']?.split(';')[0] ?? cookie;
      return method(line) === 'GET' ? undefined : JSON.parse(Buffer.from(bytes));
    }
    const assignee = 'w';
    const claim = (more) => go('POST /api/board/claim', { projectId: 'VP', assignee, task: names.task, ...more });
    const handOver = () =>
      claim().then(() => go('POST /api/board/{card}/handover', { assignee, branchName: 'b', headSha: `abc${round}` }));

    await go('POST /api/auth/login', login);
    const key = `Z${String.fromCharCode(65 + round)}`;
    const { item: project } = await go('POST /api/projects', { key, title: key }, true);
    names.token = (await go('POST /api/tokens', { name: key, projectIds: [project.id] }, true)).item.id;
    await go('PATCH /api/tokens/{token}', { name: 'Renamed' }, true);
    await go('POST /api/tokens/{token}/revoke', {}, true);
    for (const path of ['/api/tokens', '/api/auth/me', '/login']) await go(`GET ${path}`, undefined, true);
    await go('POST /api/auth/logout', {}, true);
    for (const action of ['pause', 'resume']) await go(`POST /api/projects/{project}/automation/${action}`);
    await go('PATCH /api/projects/{project}/settings', { maxReviewRounds: 5 });

    names.task = names.card = (await go('POST /api/ideas', { projectId: 'VP', title: 'A card' })).item.id;
    await go('PATCH /api/ideas/{task}', { details: 'Details' });
    await go('POST /api/ideas/{task}/ready');
    await go('POST /api/ideas/{task}/readiness', { score: 8, reason: 'Clear' });
    await go('PUT /api/ideas/{task}/dependencies', { dependsOnIds: [] });
    await go('POST /api/ideas/{task}/dependencies', { dependsOnId: names.other });
    await go('DELETE /api/ideas/{task}/dependencies/{other}');
    await go('PATCH /api/board/{card}', { column: 'planned' });

    names.worker = (await go('POST /api/workers', { projectId: 'VP', name: assignee })).item.id;
    await claim();
    await go('POST /api/workers/{worker}/heartbeat', { status: 'working', task: names.task });
    await go('POST /api/board/{card}/renew', { assignee });
    await go('POST /api/board/{card}/release', { assignee, outcome: 'needs_input', note: 'Why?' });
    await go('POST /api/board/{card}/answer', { answer: 'Because' });
    await claim();
    await go('POST /api/board/{card}/cancel');
    await handOver();
    await go('POST /api/board/{card}/rework', { feedback: 'Again' });
    await handOver();
    await go('POST /api/ideas/{task}/runs', { outcome: 'done' });
    const text = 'A line of output\n'.repeat(1000);
    const run = { id: 'run', kind: 'agent', title: 'bench', status: 'completed', startedAt: new Date().toISOString() };
    await go('POST /api/ideas/{task}/transcripts', { ...run, sequence: 1, text });
    await go('PUT /api/ideas/{task}/diff', { headSha: `abc${round}`, text, truncated: false });
    names.review = (await claim({ mode: 'review' })).review.id;
    await go('POST /api/board/{card}/review/renew', { assignee });
    await go('POST /api/board/{card}/reviews/{review}/cancel');
    await claim({ mode: 'review' });
    await go('POST /api/board/{card}/review', { assignee, verdict: 'released' });
    await go('POST /api/board/{card}/approve');
    await go('POST /api/board/{card}/accept');
    await go('POST /api/board/{card}/accept/claim', { assignee });
    await go('POST /api/board/{card}/accept/result', { assignee, outcome: 'released' });

    const machine = { projectId: 'VP', key: 'k'.repeat(43), name: 'box', agents: ['bench'] };
    const sync = (more) =>
      go('POST /api/machines/sync', { ...machine, workspaces: [{ name: 'app', path: '/app', busy: false }], ...more });
    const order = { projectId: 'VP', machine: 'box', workspace: 'app' };
    await go('POST /api/auth/login', login);
    await sync();
    names.run = (await go('POST /api/runs', { ...order, agent: 'bench', prompt: 'A prompt' }, true)).item.id;
    names.action = (await go('POST /api/workspace-actions', { ...order, action: 'show' }, true)).item.id;
    const begun = { id: names.run, runId: names.run, sessionId: names.run, status: 'running' };
    await sync({ runs: [begun], results: [{ id: names.action, ok: true, text }] });
    await go('POST /api/runs/{run}/transcript', { key: machine.key, from: '0-0', to: `0-${text.length}`, text });
    const { item: next } = await go('POST /api/runs/{run}/messages', { prompt: 'More' }, true);
    await go('POST /api/runs/{run}/cancel', {}, true);
    await sync({ runs: [names.run, next.id].map((id) => ({ id, status: 'cancelled' })) });
    for (const path of [
      'machines?projectId=VP',
      'runs?projectId=VP',
      'runs/{run}',
      'runs/{run}/transcript',
      'workspace-actions/{action}',
    ])
      await go(`GET /api/${path}`, undefined, true);

    const reads = [
      ...['health', 'mcp-info', 'projects', 'projects/{project}/automation', 'workers/{worker}'],
      ...['', '/history', '/runs', '/transcripts', '/transcripts/{transcript}', '/diff'].map(
        (end) => `ideas/{task}${end}`,
      ),
      ...['board/{card}', 'board/{card}/reviews', 'accepts?projectId=VP&worker=w', 'ideas?projectId=VP&assignee=w'],
      ...['ideas?projectId=VP&limit=1000', 'board?projectId=VP&column=review'],
      ...['events', 'workers', 'ideas', 'board', 'work-order'].map((path) => `${path}?projectId=VP`),
    ];
    for (const path of [...reads.map((read) => `/api/${read}`), '/openapi.json']) await go(`GET ${path}`);
    await go('POST /api/workers/{worker}/stop');
    await go('POST /api/workers/{worker}/sign-off');
    await go('POST /api/workers/remove-offline?projectId=VP');
    await go('DELETE /api/ideas/{task}');
  }
}

const method = (line) => line.split(' ')[0];
