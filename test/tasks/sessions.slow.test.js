import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commit, office, script } from './office.js';

const HEARD = "stage = 'heard'";

test('a message steers the live turn, a queued one waits for it, and send-now promotes only the head', async () => {
  const shop = await office();
  const lead = await shop.create(['stub', 'stub: steer-then-finish']);
  const to = ['--session-id', lead.sessionId];
  await shop.reaches(lead.id, HEARD);
  const queued = [];
  for (const text of ['Obsolete', 'Urgent', 'Later']) queued.push((await shop.create([...to, '--queue', text])).id);

  await shop.cli(['session', 'queue', 'remove', lead.sessionId, queued[0]]);
  expect(await shop.cli(['session', 'queue', 'list', lead.sessionId])).toMatch(/Urgent\n.*Later\n$/);
  await shop.cli(['session', 'send-now', lead.sessionId]);

  expect(await shop.settled()).toMatchObject([
    { status: 'completed' },
    { status: 'cancelled' },
    { status: 'completed', turnRunId: lead.id },
    { status: 'completed', turnRunId: null },
  ]);
  expect(await shop.cli(['task', 'logs', queued[1]])).toContain('Heard: Urgent');
  expect(await shop.cli(['task', 'logs', queued[2]])).toContain('Turn 2 of session');
  expect(await shop.cli(['session', 'show', lead.sessionId])).toMatch(/> Urgent\n {2}It joined the turn/);
});

test('cancelling one run of a shared turn leaves the other its work', async () => {
  const shop = await office();
  const lead = await shop.create(['stub', 'stub: hang']);
  await shop.reaches(lead.id, "stage = 'sent'");
  const [first, second] = [
    await shop.create(['--session-id', lead.sessionId, 'One']),
    await shop.create(['--session-id', lead.sessionId, 'Two']),
  ];
  await shop.reaches(second.id, 'turnRunId NOT NULL');

  await shop.cli(['task', 'cancel', first.id]);
  expect(await shop.status(lead.id)).toMatchObject({ status: 'running' });
  await shop.cli(['task', 'cancel', lead.id]);

  expect((await shop.settled()).map(({ status }) => status)).toEqual(['cancelled', 'cancelled', 'completed']);
});

test('a fork starts from the conversation and the branch as they were when it was asked for', async () => {
  const shop = await office();
  const gate = shop.gate();
  const source = await shop.finish(['stub', 'Start']);
  const tip = shop.g('rev-parse', source.branch);
  await shop.create(['mine', script(gate.wait)]);
  await gate.reached();

  const resumed = await shop.create(['--session-id', source.sessionId, 'Go on']);
  const fork = await shop.create(['--fork-session', source.sessionId, 'Another way']);
  gate.open();
  await shop.settled();

  expect(shop.g('rev-parse', `${fork.branch}^`, `${source.branch}^`)).toBe(`${tip}\n${tip}`);
  for (const { id } of [fork, resumed]) expect(await shop.cli(['task', 'logs', id])).toContain('Turn 2 of session');
  expect(await shop.task(['claude', 'Other', '--fork-session', source.sessionId])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('A fork keeps its backend'),
  });
});

test('a task gets setup, keeps its variables out of the store, and leaves no branch when it changed nothing', async () => {
  const shop = await office({ files: { '.gitignore': 'deps\n' }, config: { setup: 'echo installed > deps' } });
  const first = await shop.finish(['mine', script('cat deps'), '-e', 'API_TOKEN=a-very-secret-value']);
  await shop.settled();

  const second = await shop.finish([
    '--session-id',
    first.sessionId,
    script('echo "$API_TOKEN" | tr a-z A-Z; echo $API_TOKEN'),
  ]);

  expect(first).toMatchObject({ status: 'completed', result: 'installed', work: null });
  expect(second.result).toMatch(/^A-VERY-SECRET-VALUE\n[^a]/);
  expect(shop.g('branch', '--format=%(refname:short)')).toBe('main');
  for (const name of readdirSync(shop.stateDir).filter((file) => /^(vp\.db|daemon)/.test(file)))
    expect(readFileSync(join(shop.stateDir, name), 'latin1')).not.toContain('a-very-secret-value');
});

test("a failed turn's work is on its branch, and vp clean removes its worktree but not a live one", async () => {
  const shop = await office();
  const gate = shop.gate();
  const failed = await shop.finish(['mine', script('echo half > half', 'exit 1')]);
  const live = await shop.create(['mine', script(gate.wait, commit('live'))]);
  await gate.reached();

  expect(await shop.cli(['clean'])).toMatch(/in use/);

  expect([failed, live].map(({ branch }) => existsSync(join(shop.worktrees, branch)))).toEqual([false, true]);
  gate.open();
  expect(await shop.finish(['--session-id', failed.sessionId, script('cat half')])).toMatchObject({ result: 'half' });
});

test('a task in a registered checkout is refused when that is dirty, and queues when it is busy', async () => {
  const shop = await office();
  const gate = shop.gate();
  await shop.cli(['workspace', 'add']);
  shop.write(join(shop.repo, 'draft.txt'), 'mine');
  const there = (...lines) => ['mine', script(...lines), '--workspace', '--parallel'];

  expect(await shop.finish(there('true'))).toMatchObject({
    status: 'failed',
    detail: expect.stringContaining('draft.txt'),
  });
  const dirty = await shop.finish([...there('cat draft.txt'), '--allow-dirty']);
  expect(await shop.cli(['task', 'logs', dirty.id])).toMatch(/--allow-dirty.*draft.txt.*mine/s);
  rmSync(join(shop.repo, 'draft.txt'));
  await shop.create([...there(gate.wait, commit('first')), '--branch', 'feature']);
  await gate.reached();
  const { id } = await shop.create(there(commit('second'), 'echo left > over'));
  expect(await shop.reaches(id, 'waiting NOT NULL')).toMatchObject({
    status: 'queued',
    waiting: 'no free workspace in APP (1 here, all busy)',
  });
  gate.open();

  const { status, sessionId } = await shop.ended(id);
  expect([status, shop.g('log', '-1', '--format=%s', 'feature')]).toEqual(['completed', 'Add first']);
  expect(await shop.finish(['--session-id', sessionId, script('cat over')])).toMatchObject({ result: 'left' });
});

test('bad input is refused at once, and queues nothing', async () => {
  const shop = await office();
  const big = shop.write('big.txt', 'x'.repeat(2 ** 20 + 1));
  const cases = [
    [['mine', ' \n'], /message is empty/],
    [['Fix it'], /an agent and a prompt/],
    [['cluade', 'Fix it'], /no agent "cluade"/],
    [['claude', 'Fix it'], /claude/],
    [['mine', 'Fix it', '--message-file', big], /not both/],
    [['mine', '--message-file', big], /1 MB/],
    [['mine', 'Fix it', '--base', 'nowhere'], /"nowhere" is not a branch/],
    [['mine', 'Fix it', '--branch', 'a..b'], /branch name/],
    [['mine', 'Fix it', '--profile', 'other'], /other/],
    [['mine', 'Fix it', '--workspace'], /vp workspace add/],
    [['mine', 'Fix it', '--allow-dirty'], /Add --workspace/],
    [['mine', 'Fix it', '--callback-session-id', 'abc'], /no session "abc"/],
    [['--session-id', 'abc', 'Fix it'], /no session "abc"/],
    [['--session-id', 'abc', '--model', 'big', 'Fix it'], /cannot be used with/],
    [['--fork-self', 'Fix it'], /for an agent in its sandbox/],
  ];

  for (const [args, pattern] of cases) {
    const { code, stderr } = await shop.task(args);
    expect([code > 0, stderr], args.join(' ')).toEqual([true, expect.stringMatching(pattern)]);
  }
  expect([await shop.json(['task', 'list']), await shop.json(['session', 'list', '--all'])]).toEqual([[], []]);
});

test("an agent's report decides the status, and the answer to a block resumes its session", async () => {
  const shop = await office();
  const told = join(shop.shared, 'told');
  shop.configure({ notify: { command: `echo "$VP_EVENT: $VP_TEXT" >> ${told}` } });
  const report = (kind, text) => `vp tool report '${JSON.stringify({ kind, text })}'`;

  const done = await shop.finish(['mine', script(report('done', 'All there'), 'exit 9')]);
  const blocked = await shop.finish(['mine', script(report('blocked', 'Which database?'), 'exit 0')]);
  const [request] = await shop.json(['inbox', 'list']);
  await shop.cli(['inbox', 'answer', request.id, 'Postgres']);

  expect(done).toMatchObject({ status: 'completed', result: 'All there' });
  expect(blocked).toMatchObject({ status: 'failed', result: 'The agent is blocked: Which database?' });
  const resumed = (await shop.settled()).at(-1);
  expect(shop.read('told')).toMatch(new RegExp(`^waiting: .*${request.id}.*Which database\\?\n$`));
  expect([resumed.sessionId, shop.promptOf(resumed.id)]).toEqual([
    blocked.sessionId,
    expect.stringContaining('Postgres'),
  ]);
});

test('a run resumes by itself, with its work, when its usage limit lifts', async () => {
  const shop = await office();
  const limited = 'echo "Claude AI usage limit reached|$(($(date +%s) + 6))"; exit 1';

  const { stdout, stderr } = await shop.task([
    'mine',
    script(`[ -f half ] || { echo saved > half; ${limited}; }`, 'cat half'),
    '--sync',
  ]);

  expect([stdout, stderr]).toEqual([
    expect.stringMatching(/^saved\n/),
    expect.stringContaining('mine is at its usage limit until'),
  ]);
});
