import { describe, expect, onTestFinished, test } from 'vitest';
import { openBoard } from '../../src/host/board.ts';
import { Store } from '../../src/store/store.ts';
import { startHttpBoard } from '../support/http-board.js';
import { scratch } from '../support/scratch.js';

/** A repository whose project is VP, `vp board` run inside it, and the same board as a worker sees it. */
async function setUp(kind) {
  const machine = scratch();
  const cwd = machine.repository('vibe-pod');
  const server = kind === 'remote' ? await startHttpBoard() : undefined;
  const settings = server ? { url: server.url, token: server.token } : {};
  if (server) machine.configure({ board: settings });
  const store = new Store(machine.stateDir);
  const board = await openBoard(settings, store);
  onTestFinished(() => Promise.all([board.close(), server?.close(), store.close()]));
  const inside = (run) => (args, options) => run(['board', ...args], { cwd, ...options });
  return { machine, cwd, server, board, vp: inside(machine.vp), ok: inside(machine.ok), json: inside(machine.json) };
}

describe.each(['embedded', 'remote'])('on the %s board', (kind) => {
  test('cards are added, listed, edited and moved', async () => {
    const { cwd, board, ok, json } = await setUp(kind);
    expect(await ok(['add', 'Schema'])).toBe('Added VP-1 to Planned: Schema\n');
    const flags = [
      '--label',
      'ui',
      '--label',
      'csv',
      '--accept',
      'Has a header',
      '--depends-on',
      'vp-1',
      '--readiness',
      '8',
    ];
    const more = ['--details-file', '-', '--repo', '.', '--issue', 'https://github.com/o/r/issues/4#issuecomment-1'];
    expect(await json(['add', 'Export', ...flags, ...more], { input: '\uFEFFOne\r\nTwo\r\n' })).toMatchObject({
      key: 'VP-2',
      details: 'One\nTwo',
      acceptanceCriteria: ['Has a header'],
      readinessScore: 8,
      repositoryLocalPath: cwd,
      githubIssueNumber: 4,
    });
    expect(await ok(['list'])).toMatch(/^VP-2 +Planned +waits for VP-1 +Export \[ui, csv\]$/m);

    await ok(['edit', 'VP-2', '--title', 'Export CSV', '--clear', 'labels', '--clear', 'depends-on']);
    expect(await board.task('VP-2')).toMatchObject({
      title: 'Export CSV',
      labels: [],
      dependsOn: [],
      details: 'One\nTwo',
    });
    expect(await ok(['move', '2', 'In Progress'])).toBe('VP-2 is in In Progress.\n');
    expect(await json(['list', 'vp', '--column', 'in-progress'])).toMatchObject([{ key: 'VP-2' }]);
  });

  test('a worker is watched, paused, cancelled and stopped, and its report is shown', async () => {
    const { board, ok, json } = await setUp(kind);
    await ok(['add', 'Export']);
    const { worker } = await board.register({ project: 'VP', name: 'stub@box', agent: 'stub', machine: 'box' });
    await board.claim({ project: 'VP', assignee: 'stub@box' });
    const beat = () => board.heartbeat(worker.id, { status: 'working', task: 'VP-1', step: 'agent_running' });
    await beat();
    await ok(['pause', '--reason', 'Freeze']);
    expect(await ok(['workers'])).toMatch(/stub@box +stub +working .*VP-1 \(agent running.*VP is paused: Freeze/s);

    await Promise.all([ok(['resume']), ok(['cancel', 'VP-1', '--reason', 'Wrong plan']), ok(['stop', 'stub@box'])]);
    expect((await beat()).instructions.map(({ type }) => type)).toEqual(['stop', 'cancel']);

    const verify = { verifyCommand: 'npm test', verifyExitCode: 1, verifyOutput: 'not ok 1\n' };
    await board.addReport('VP-1', { outcome: 'failed', summary: 'Tried', commits: [], ...verify });
    const [text, record] = await Promise.all([ok(['show', 'VP-1']), json(['show', 'VP-1'])]);
    expect(text).toMatch(/cancelled: Wrong plan.*failed.*npm test \(exit 1\).*not ok 1/s);
    expect(record).toMatchObject({
      task: { key: 'VP-1' },
      card: { column: 'planned' },
      history: { length: 2 },
      reports: [verify],
    });
  });
});

test('a question is listed and answered, and a verdict is shown and overruled', async () => {
  const { board, vp, ok, json } = await setUp('embedded');
  await board.ensureProject('VP', undefined);
  await board.setReviewLimits('VP', { requiredApprovals: 2 });
  const claim = (assignee, mode) => board.claim({ project: 'VP', assignee, mode });
  for (const title of ['Asks', 'Delivers']) await board.add('VP', { title }, 'planned').then(() => claim('w'));
  await board.release('VP-1', { assignee: 'w', outcome: 'needs_input', note: 'CSV or TSV?' });
  await board.handOver('VP-2', { assignee: 'w', branchName: 'vp-2', headSha: 'abcd' });
  await claim('r', 'review');
  await board.submitReview('VP-2', { assignee: 'r', verdict: 'approve', headSha: 'abcd', note: 'Tidy' });

  const [list, asking, judged] = await Promise.all([ok(['list', 'VP']), ok(['show', 'VP-1']), ok(['show', 'VP-2'])]);
  expect(list).toMatch(/needs an answer.*1 of 2 approvals.*VP-1 asks: CSV or TSV\?\n.*vp board answer VP-1/s);
  expect(asking).toMatch(/Question from w: CSV or TSV\?.*vp board answer VP-1/s);
  expect(judged).toMatch(/Review +1 of 2 approvals \(r\).*r on abcd: approve\n +Tidy/s);

  const results = await Promise.all([
    json(['answer', 'VP-1', 'CSV']),
    ok(['rework', 'VP-2', '-'], { input: '\uFEFFOne\r\nTwo\r\n' }),
    vp(['answer', 'VP-2', 'Yes']),
  ]);
  expect(results).toMatchObject([
    { key: 'VP-1', column: 'planned' },
    'VP-2 is back in Planned with your feedback, to continue on vp-2.\n',
    { code: 1, stderr: expect.stringContaining('no open question') },
  ]);
  expect((await board.history('VP-1'))[0]).toMatchObject({ kind: 'answer', message: 'CSV' });
  expect((await board.history('VP-2'))[0]).toMatchObject({ kind: 'feedback', message: 'One\nTwo' });
});

test('rework on a core board says where the feedback went', async () => {
  const { server, ok } = await setUp('remote');
  server.plan({ column: 'review' });
  expect(await ok(['rework', 'VP-1', 'Again'])).toContain("in the task's details");
  expect(server.task('VP-1').details).toBe('## Review feedback\n\nAgain');
});

test('only add creates an embedded project, and its tasks default to its repository', async () => {
  const { machine, cwd, board, vp, json } = await setUp('embedded');
  expect(await vp(['list'])).toMatchObject({ code: 1, stderr: expect.stringContaining('vp board add') });
  expect(await board.projects()).toEqual([]);
  expect(await json(['add', 'One', '--project', 'web'])).toMatchObject({ key: 'WEB-1', repositoryLocalPath: cwd });
  const elsewhere = { cwd: machine.home };
  expect(await json(['add', 'Two', '--project', 'Vibe-Pod'], elsewhere)).toMatchObject({
    key: 'WEB-2',
    repositoryLocalPath: cwd,
  });
  expect(await vp(['pause'], elsewhere)).toMatchObject({ code: 1, stderr: expect.stringContaining('WEB (vibe-pod)') });
});

test('a remote board needs both URL and token, and a project when the token covers several', async () => {
  const { machine, server, vp } = await setUp('remote');
  machine.configure({});
  server.addProject('OT');
  const env = { VP_BOARD_TOKEN: server.token };
  const flag = ['--board-url', server.url];
  const results = await Promise.all([vp(['list'], { env }), vp(['list', ...flag]), vp(['list', ...flag], { env })]);
  expect(results).toMatchObject(
    [/no board URL/, /needs a token/, /OT \(OT\), VP \(VibePod\)/].map((text) => ({
      code: 1,
      stderr: expect.stringMatching(text),
    })),
  );
});

test("another person's text cannot drive the terminal, and a task without a card is shown", async () => {
  const { server, ok } = await setUp('remote');
  server.call('POST', '/api/ideas', { projectId: 'VP', title: '\x1b]0;owned\x07Idea', details: '\x1b[2JText' });
  expect(await ok(['show', 'VP-1'])).toBe('VP-1  Idea\n\nColumn  none: the task has no card yet\n\nDetails\n  Text\n');
});

test('bad input is refused with its cause, and adds nothing', async () => {
  const { machine, board, vp } = await setUp('embedded');
  const cases = [
    [['add', 'A', '--details-file', machine.write('wide.txt', Buffer.from('\uFEFFHi', 'utf16le'))], 1, 'UTF-8'],
    [['add', 'A', '--details-file', machine.write('big.txt', 'x'.repeat(3e6))], 1, '2 MiB'],
    [['add', 'A', '--repo', machine.home], 1, 'not in a git repository'],
    [['move', 'VP-1', 'blocked'], 2, 'ready, planned'],
    [['edit', 'VP-1'], 2, 'Nothing to change'],
  ];
  expect(await Promise.all(cases.map(([args]) => vp(args)))).toMatchObject(
    cases.map(([, code, text]) => ({ code, stderr: expect.stringContaining(text) })),
  );
  expect(await board.projects()).toEqual([]);
});
