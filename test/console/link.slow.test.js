// Real daemons with homes of their own, a real served board, and a terminal on a third machine.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { consoleRig, meddler } from '../support/console.js';
import { COMMIT, workshop } from '../support/workshop.js';

// Each start of the agent adds a line to this file.
const startsOf = (machine) => machine.read('starts').length;

test('a terminal sees the machines, and starts, follows, continues and cancels runs on one', async () => {
  const { terminal, runner, online, reaches, until } = await consoleRig();
  const far = await runner();
  const gate = far.gate();
  far.setScript(
    `grep -o 'Say [a-z]*'; ${gate.wait}; echo x >> work.txt; git add -A; git commit -qm Work; echo Finished`,
  );
  const daemon = far.daemon();
  const [{ name }] = await online();
  expect(await terminal.ok(['console', 'machines'])).toMatch(/ online +app +clean +main +.*mine/);

  const start = ['console', 'start', '--agent', 'mine'];
  const first = terminal.start([...start, '--branch', 'greeting', '--follow', 'Say hello']);
  await first.until(/^Say hello$/m);
  await until('machines?projectId=VP', ({ items }) => items[0].workspaces[0].busy);
  const queued = await terminal.json([...start, '--machine', name, 'Say never']);
  await until(`runs/${queued.id}`, ({ item }) => item.runId && /no free workspace/i.test(item.detail));
  expect(await terminal.ok(['console', 'runs'])).toMatch(/queued .*no free workspace.*\n.*running .*Say hello/i);
  await terminal.ok(['console', 'cancel', queued.id.slice(0, 6)]);
  await reaches(queued, 'cancelled');
  gate.open();
  expect(await first.done).toMatchObject({ code: 0, stdout: expect.stringContaining('Finished') });
  expect(far.g('log', '--format=%s', 'greeting')).toBe('Work\nStart');

  const [, done] = await terminal.json(['console', 'runs']);
  expect(await terminal.ok(['console', 'logs', done.id])).toBe(await far.cli(['task', 'logs', done.runId]));
  const second = terminal.start(['console', 'send', done.id, '--follow', '--message-file', '-'], { input: 'Say more' });
  await second.until(/^Say more$/m);
  const [continued] = await terminal.json(['console', 'runs']);
  expect(continued.sessionId).toBe(done.sessionId);
  await terminal.ok(['console', 'cancel', continued.id]);
  expect(await second.done).toMatchObject({ code: 1, stderr: expect.stringContaining('was cancelled') });
  expect(startsOf(far)).toBe(2);

  daemon.child.kill('SIGTERM');
  await until('machines?projectId=VP', ({ items }) => items[0].status === 'offline');
});

test("a dirty checkout is refused with its files, a worker's token is refused, and a machine's own tasks stay there", async () => {
  const { server, terminal, runner, online, start, ended, get } = await consoleRig();
  const far = await runner({ script: 'echo Done' });
  far.write(join(far.repo, 'notes.txt'), 'Mine\n');
  far.daemon();
  const [{ name }] = await online();
  await far.cli(['task', 'create', '--sync', 'mine', 'A private matter']);
  expect(await ended(await start())).toMatchObject({ status: 'failed', detail: expect.stringContaining('notes.txt') });
  const allowed = await ended(await start({ allowDirty: true }));
  expect(allowed.status).toBe('completed');
  expect((await get(`runs/${allowed.id}/transcript`)).text).toContain('notes.txt');
  expect((await get('runs?projectId=VP')).items.map(({ prompt }) => prompt)).toEqual(['Work', 'Work']);

  const refused = await far.vp(['console', 'start', '--agent', 'mine', 'Work']);
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining('--person')]);
  const act = (...args) => terminal.vp(['console', 'workspace', ...args, name, 'app']);
  expect((await act('show')).stdout).toContain('notes.txt');
  expect((await act('reset')).stderr).toContain('--yes');
  expect((await act('commit', '-m', 'Keep the notes')).code).toBe(0);
  expect(far.g('show', 'HEAD:notes.txt')).toBe('Mine');
  expect(JSON.stringify(server.store.all('SELECT * FROM machines'))).not.toContain('private');
});

test('a branch with commits that are not pushed waits for their machine, and is then continued', async () => {
  const { runner, online, start, ended, reaches, get } = await consoleRig();
  const [one, two] = [await runner(), await runner()];
  const daemon = one.daemon();
  const [{ name }] = await online();
  await ended(await start({ branch: 'private-fix' }));
  await ended(await start({ branch: 'other' }));
  daemon.child.kill();
  await daemon.done;
  expect(JSON.stringify(await get('machines?projectId=VP'))).not.toContain('private-fix');
  two.daemon();
  await online();

  const run = await start({ branch: 'private-fix' });
  await ended(await start());
  expect((await reaches(run, 'queued')).detail).toContain(`not pushed on ${name},`);

  one.g('push', '-q', 'origin', 'private-fix');
  one.daemon();
  const { machine } = await ended(run);
  expect((machine === name ? one : two).g('rev-list', '--count', 'private-fix')).toBe('3');
});

test('each order is carried out once, when every other reply is lost and the daemon is killed as it hears', async () => {
  const rig = await consoleRig();
  let [count, daemon] = [0];
  const killedAt = new Set();
  const url = await meddler(rig.server.url, async ({ runs = [], results = [] }, reply) => {
    const news = [...results, ...runs.filter(({ finishedAt }) => finishedAt)].find(({ id }) => !killedAt.has(id));
    if (!news) return count++ % 2 === 0 && reply;
    killedAt.add(news.id);
    daemon.child.kill('SIGKILL');
    await daemon.done;
    daemon = far.daemon();
    // The next daemon is handed the same order again, as if the board had never heard.
    const reopen = [
      'machine_runs SET runId = NULL, finishedAt = NULL, status = ?',
      'machine_actions SET text = NULL, status = ?',
    ];
    rig.server.store.run(`UPDATE ${reopen[0]} WHERE id = ?`, 'queued', news.id);
    rig.server.store.run(`UPDATE ${reopen[1]} WHERE id = ?`, 'taken', news.id);
    far.write(join(far.repo, 'newer.txt'), 'Newer work\n');
  });
  const far = await rig.runner({ url, script: `seq 60000; ${COMMIT}` });
  daemon = far.daemon();
  const [{ name }] = await rig.online();
  const settled = (path) =>
    rig.until(
      path,
      ({ item }) =>
        killedAt.has(item.id) && far.g('status', '-s') && ['completed', 'done', 'failed'].includes(item.status) && item,
    );

  const run = await settled(`runs/${(await rig.start()).id}`);
  expect([run.status, startsOf(far)]).toEqual(['completed', 1]);
  expect(await rig.terminal.ok(['console', 'logs', run.id])).toBe(await far.cli(['task', 'logs', run.runId]));

  const action = await rig.post('workspace-actions', { machine: name, workspace: 'app', action: 'stash' });
  expect((await settled(`workspace-actions/${action.id}`)).status).toBe('done');
  expect(far.g('stash', 'list').split('\n')).toHaveLength(1);
  expect(readFileSync(join(far.repo, 'newer.txt'), 'utf8')).toBe('Newer work\n');
});

test('a run outlives being given up for lost, and fails once its daemon is killed and replaced', async () => {
  const { server, post, runner, online, start, reaches, ended } = await consoleRig();
  const far = await runner();
  const gate = far.gate();
  far.setScript(`echo Started; ${gate.wait}`);
  const daemon = far.daemon();
  await online();
  const run = await start();
  const [, { machine }] = await Promise.all([gate.reached(), reaches(run, 'running')]);
  server.store.run("UPDATE machine_runs SET status = 'failed', finishedAt = createdAt");
  // Any order has the daemon speak before its next heartbeat.
  await post('workspace-actions', { machine, workspace: 'app', action: 'show' });
  await reaches(run, 'running');
  daemon.child.kill('SIGKILL');
  await daemon.done;
  far.daemon();
  expect(await ended(run)).toMatchObject({ status: 'failed', detail: expect.stringContaining('died') });
  expect(startsOf(far)).toBe(1);
});

test('the daemon refuses what no board may order, whatever its board sends', async () => {
  const rig = await consoleRig();
  const tricks = [
    [{ sandbox: 'none' }, 'cannot set sandbox'],
    [{ mounts: ['/:rw'], env: { A: 'b' } }, 'cannot set mounts, env'],
    [{ launch: { sandbox: 'none' } }, 'cannot set launch'],
    [{ agent: '/bin/sh' }, 'no agent "/bin/sh"'],
    [{ workspace: '/etc' }, 'lends no workspace "/etc"'],
    [{ branch: 'a..b' }, 'Git does not take'],
    [{ kind: 'command' }, 'The order is refused'],
  ];
  let trick;
  const url = await meddler(rig.server.url, (_, reply) => ({
    ...reply,
    overdue: trick?.action === 'stash' ? reply.orders?.map(({ id }) => id) : [],
    orders: reply.orders?.map((order) => ({ ...order, ...trick })),
  }));
  const far = await rig.runner({ url, script: 'echo Done' });
  const unregistered = far.repository('other');
  far.write(join(unregistered, 'notes.txt'), 'Mine\n');
  far.daemon();
  const [{ name: machine }] = await rig.online();
  await far.cli(['task', 'create', '--sync', 'mine', 'A private matter']);
  const [{ sessionId }] = (await far.json(['task', 'list'], { cwd: far.repo })).filter(({ kind }) => kind === 'agent');
  tricks.push([{ kind: 'message', agent: undefined, session: sessionId }, 'that the board may continue']);
  for (const [fields, reason] of tricks) {
    trick = fields;
    expect(await rig.ended(await rig.start({ machine }))).toMatchObject({
      status: 'failed',
      detail: expect.stringContaining(reason),
    });
  }
  trick = { workspace: unregistered };
  const reset = await rig.post('workspace-actions', { machine, workspace: 'app', action: 'reset' });
  expect(await rig.result(reset)).toMatchObject({
    status: 'failed',
    text: expect.stringContaining('lends no workspace'),
  });
  trick = { action: 'stash' };
  const late = await rig.post('workspace-actions', { machine, workspace: 'app', ...trick });
  expect((await rig.result(late)).text).toContain('Nothing was done');
  expect([startsOf(far), far.git(unregistered, 'status', '-s')]).toEqual([1, '?? notes.txt']);
});

test("the board's own machine shows its tasks, and its daemon starts when an order needs it", async () => {
  const shop = await workshop({ script: 'echo Done here' });
  onTestFinished(() => shop.vp(['daemon', 'stop']));
  const { until, start, ended, get } = await consoleRig({ machine: shop });
  await shop.cli(['workspace', 'add', '--project', 'VP']);
  await shop.cli(['task', 'create', '--sync', 'mine', 'In the background']);
  const task = await until('runs?projectId=VP', ({ items }) => items.find(({ status }) => status === 'completed'));
  expect([task.prompt, (await get(`runs/${task.id}/transcript`)).text]).toEqual([
    'In the background',
    expect.stringContaining('Done here'),
  ]);

  await shop.cli(['daemon', 'stop']);
  await until('machines?projectId=VP', ({ items }) => items[0].status === 'asleep');
  expect((await ended(await start())).status).toBe('completed');
  expect(await shop.cli(['console', 'start', '--project', 'VP', '--agent', 'mine', '--follow', 'Again'])).toContain(
    'Done here',
  );
  await shop.cli(['task', 'rm', task.runId]);
  expect((await get('runs?projectId=VP')).items.map(({ prompt }) => prompt)).toEqual(['Again', 'Work']);
});

test('as many run at once as there are workspaces, and they carry on through an outage of the board', async () => {
  const rig = await consoleRig();
  const outage = { isOn: false };
  const url = await meddler(rig.server.url, (_, reply) => reply, outage);
  const far = await rig.runner({ url });
  const second = join(far.home, 'second');
  far.git(far.home, 'clone', '-q', rig.origin, second);
  far.write(join(far.configDir, 'allowed_dirs.json'), JSON.stringify([far.repo, second]));
  const gate = far.gate();
  far.setScript(`${gate.wait}; echo Finished`);
  const daemon = far.daemon();
  await rig.online();
  await far.cli(['workspace', 'add', second]);
  const runs = [await rig.start(), await rig.start(), await rig.start()];
  await Promise.all([gate.reached(), gate.reached()]);
  await rig.until(`runs/${runs[2].id}`, ({ item }) => item.detail === 'No free workspace (2 online, all busy)');
  const { runId } = await rig.reaches(runs[0], 'running');

  outage.isOn = true;
  for (const _ of runs) gate.open();
  await far.cli(['task', 'logs', '--follow', runId]);
  await daemon.until(/Cannot reach the board/);
  outage.isOn = false;
  for (const run of runs) {
    expect((await rig.ended(run)).status).toBe('completed');
    expect((await rig.get(`runs/${run.id}/transcript`)).text).toContain('Finished');
  }
  expect(startsOf(far)).toBe(3);
});

test("a far run's question reaches the board, and its answer the agent", async () => {
  const { runner, online, start, reaches, ended, until, post } = await consoleRig();
  const far = await runner({ config: { agents: { stub: { env: { VP_STUB_SCRIPT: 'ask-then-finish' } } } } });
  far.daemon();
  await online();
  const run = await reaches(await start({ agent: 'stub' }), 'waiting');
  const question = await until('requests?projectId=VP', ({ items }) => items[0]);
  expect(question.runId).toBe(run.runId);
  await post(`requests/${question.id}/decision`, { status: 'answered', answer: 'Yes' });
  expect((await ended(run)).status).toBe('completed');
});

test('an action whose daemon is killed is reported as cut short, and is not repeated', async () => {
  const rig = await consoleRig();
  let uploads = 0;
  const url = await meddler(rig.server.url, async ({ path }, reply) => {
    if (path !== '/api/handoffs') return reply;
    uploads++;
    daemon.child.kill('SIGKILL');
    await daemon.done;
    far.daemon();
  });
  const far = await rig.runner({ url });
  far.g('switch', '-qc', 'notes');
  far.write(join(far.repo, 'notes.txt'), 'Mine\n');
  const daemon = far.daemon();
  const [{ name: machine }] = await rig.online();
  const action = await rig.post('workspace-actions', { machine, workspace: 'app', action: 'handoff' });
  expect(await rig.result(action)).toMatchObject({
    status: 'failed',
    text: expect.stringContaining('will not repeat'),
  });
  expect([uploads, far.g('status', '-s')]).toEqual([1, '?? notes.txt']);
});
