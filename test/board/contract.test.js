import { beforeEach, describe, expect, test } from 'vitest';
import { holdClock, openEmbedded, openRemote, openServed } from './boards.js';

describe.each([
  ['the embedded board', openEmbedded, true],
  ['a core board over HTTP', () => openRemote({ revision: 'core' }), false],
  ['a newer board over HTTP', () => openRemote({ revision: 'newer' }), true],
  ['our own server', openServed, true],
])('%s', (_, open, isNewer) => {
  let board;
  let wait;
  beforeEach(async () => {
    wait = holdClock();
    ({ board } = await open());
  });

  const plan = (fields, column = 'planned') => board.add('VP', { title: 'A task', ...fields }, column);
  const claim = (more) => board.claim({ project: 'VP', assignee: 'w', ...more });
  const claimKey = async (more) => (await claim(more)).task?.key;
  const release = (outcome, more) => board.release('VP-1', { assignee: 'w', outcome, ...more });
  const register = async (more) =>
    (await board.register({ project: 'VP', name: 'w', agent: 'a', machine: 'm', ...more })).worker;
  const kinds = async () => (await board.history('VP-1')).map(({ kind }) => kind).reverse();
  const refused = (promise, kind) => expect(promise).rejects.toMatchObject({ kind });
  const report = (more) => board.addReport('VP-1', { outcome: 'done', summary: '', commits: [], ...more });

  test('a task is stored trimmed, without blank or repeated entries', async () => {
    const added = await plan({
      title: ' Export\0 ',
      details: '\uFEFFOne\r\nTwo\r\n',
      labels: ['b', ' a ', '', 'b'],
      readiness: { score: 7, reason: 'Clear' },
      githubIssueUrl: 'https://github.com/o/r/issues/9',
    });
    const expected = { key: 'VP-1', title: 'Export', details: 'One\nTwo', labels: ['b', 'a'], readinessScore: 7 };
    expect(added).toMatchObject({ ...expected, githubIssueNumber: 9 });
    for (const reference of [added.id, 'vp-1', '1']) expect(await board.task(reference)).toMatchObject(expected);
    expect(await board.card(added.id)).toMatchObject({ key: 'VP-1', ideaId: added.id, column: 'planned', attempts: 0 });
  });

  test('an edit replaces lists, clears with an empty string and keeps the rest', async () => {
    const { id } = await plan({ details: 'Keep', labels: ['a'], repositoryLocalPath: '/src/app' });
    const edited = await board.edit(id, { labels: ['b'], repositoryLocalPath: '' });
    expect(edited).toMatchObject({ key: 'VP-1', details: 'Keep', labels: ['b'] });
    expect(edited).not.toHaveProperty('repositoryLocalPath');
  });

  test('a refused task leaves nothing behind, not even its number', async () => {
    await plan({ githubIssueUrl: 'https://github.com/o/r/issues/1' });
    await refused(plan({ title: ' ' }), 'invalid');
    await refused(plan({ dependsOn: ['VP-2'] }), 'not-found');
    await refused(plan({ githubIssueUrl: 'https://example.invalid/1' }), 'invalid');
    await refused(plan({ githubIssueUrl: 'https://github.com/o/r/issues/1' }), 'conflict');
    await refused(plan({ details: 'x'.repeat(2 * 1024 * 1024) }), 'invalid');
    expect((await plan()).key).toBe('VP-2');
  });

  test('unknown and ambiguous references are refused', async () => {
    await plan();
    await board.add('ot', { title: 'Other' }, 'planned');
    for (const reference of ['VP-2', 'VP-01', '../projects', '..', 'VP-1?x'])
      await refused(board.task(reference), 'not-found');
    await refused(board.task('1'), 'invalid');
    await refused(claim({ project: 'NO' }), 'not-found');
    await refused(claim({ task: 'OT-1' }), 'invalid');
  });

  test('dependencies stay inside the project and never form a cycle', async () => {
    await plan();
    await plan({ dependsOn: ['VP-1'] });
    await plan({ dependsOn: ['VP-2'] });
    await board.add('OT', { title: 'Other' }, 'planned');
    await refused(board.edit('VP-1', { title: 'Changed', dependsOn: ['VP-3'] }), 'conflict');
    await refused(board.edit('VP-1', { dependsOn: ['VP-1'] }), 'invalid');
    await refused(board.edit('VP-1', { dependsOn: ['OT-1'] }), 'invalid');
    expect(await board.task('VP-1')).toMatchObject({ title: 'A task', dependsOn: [] });
  });

  test('work goes by wave, counting finished dependencies, then by number', async () => {
    await plan({}, 'done');
    await plan({ dependsOn: ['VP-1'] });
    await plan();
    expect((await board.cards('VP')).map(({ key }) => key)).toEqual(['VP-1', 'VP-3', 'VP-2']);
    expect([await claimKey(), await claimKey(), await claimKey()]).toEqual(['VP-3', 'VP-2', undefined]);
  });

  test('a dependency holds a task back until it is Done, and again when it is reopened', async () => {
    const first = await plan({}, 'review');
    await plan({ dependsOn: ['VP-1'] });
    expect((await board.card('VP-2')).blockedBy).toEqual([first.id]);
    await refused(claim({ task: 'VP-2' }), 'conflict');
    await board.move('VP-1', 'done');
    expect(await board.peek({ project: 'VP', assignee: 'w' })).toMatchObject({ task: { key: 'VP-2' } });
    await board.move('VP-1', 'review');
    expect(await claim()).toEqual({ claimed: false, reason: 'No planned task can be claimed' });
  });

  test('a claim honours labels in any case, readiness and exclusions', async () => {
    await plan({ labels: ['Été'] });
    await plan({ labels: ['Été', 'ui'] });
    await plan({ readiness: { score: 4, reason: 'Vague' } });
    await plan({ readiness: { score: 9, reason: 'Clear' } });
    expect(await claimKey({ labels: ['UI', 'éTÉ'] })).toBe('VP-2');
    expect(await claimKey({ minReadiness: 5 })).toBe('VP-4');
    expect(await claimKey({ exclude: ['vp-1', 'VP-99'] })).toBe('VP-3');
    await refused(claim({ leaseSeconds: 29 }), 'invalid');
    await refused(claim({ exclude: Array(51).fill('VP-1') }), 'invalid');
  });

  test('a peek names the next card and changes nothing', async () => {
    await plan();
    const before = await board.card('VP-1');
    expect(await board.peek({ project: 'VP', assignee: 'w' })).toMatchObject({ claimed: true, card: { key: 'VP-1' } });
    expect([await board.card('VP-1'), await kinds()]).toEqual([before, []]);
  });

  test('naming its own task renews a claim even in a pause, with no new event', async () => {
    await plan();
    await claim({ leaseSeconds: 60 });
    expect(await board.pause('VP', 'Freeze')).toMatchObject({ paused: true, reason: 'Freeze' });
    expect(await claim()).toEqual({ claimed: false, paused: true, reason: 'Automation of VP is paused: Freeze' });
    const { card } = await claim({ task: 'VP-1', labels: ['absent'], leaseSeconds: 100 });
    expect(Date.parse(card.claimExpiresAt) - Date.now()).toBe(100_000);
    expect(await kinds()).toEqual(['claimed']);
  });

  test("a name's claims can be listed, even when the name has a comma", async () => {
    for (const assignee of ['a,b', 'a']) await plan().then(() => claim({ assignee }));
    expect(await board.tasks('VP', { assignee: 'a,b' })).toMatchObject([{ key: 'VP-1' }]);
    expect(await board.tasks('VP', { assignee: 'a' })).toMatchObject([{ key: 'VP-2' }]);
  });

  test('only the holder hands over, once, and that clears the attempts', async () => {
    const { id } = await plan();
    await claim();
    await release('failed');
    await claim();
    const handOver = (assignee) =>
      board.handOver(id, { assignee, branchName: 'vp-1', headSha: 'ABCD12', note: '1 commit' });
    await refused(handOver('W'), 'conflict');
    const card = await handOver('w');
    expect(card).toMatchObject({ key: 'VP-1', column: 'review', attempts: 0, branchName: 'vp-1' });
    expect([card.assignee, card.headSha]).toEqual([undefined, isNewer ? 'abcd12' : undefined]);
    await refused(handOver('w'), 'conflict');
    const [event] = await board.history(id);
    expect(event).toMatchObject({ actor: 'w', message: 'Handed over to review on branch vp-1: 1 commit' });
  });

  test('the third failure blocks a task until it is moved to Planned', async () => {
    await plan();
    for (const outcome of ['failed', 'released', 'failed', 'failed'])
      await claim().then(() => release(outcome, { note: 'Red' }));
    expect(await board.card('VP-1')).toMatchObject({ column: 'planned', blockedReason: 'Failed 3 attempts: Red' });
    expect(await claimKey()).toBeUndefined();
    expect(await board.move('VP-1', 'planned')).toMatchObject({ attempts: 0 });
    expect((await kinds()).filter((kind) => kind !== 'claimed')).toEqual([
      'failed',
      'released',
      'failed',
      'blocked',
      'unblocked',
    ]);
    const times = (await board.history('VP-1')).map(({ createdAt }) => createdAt);
    expect(times).toEqual([...new Set(times)].sort().reverse());
    expect(await claimKey()).toBe('VP-1');
  });

  test('blocking needs a note, which is cleaned, and counts no attempt', async () => {
    await plan();
    await claim();
    await refused(release('blocked'), 'invalid');
    const card = await release('blocked', { note: '\x1b[31mNo\0 key\ud800' });
    expect(card).toMatchObject({ attempts: 0, blockedReason: 'No key\ufffd' });
  });

  test('a claim is over at the instant it expires, and costs an attempt', async () => {
    await plan();
    await claim({ leaseSeconds: 30 });
    wait(29.999);
    expect(await claimKey({ assignee: 'other' })).toBeUndefined();
    wait(0.001);
    await refused(release('released'), 'conflict');
    expect(await claim({ assignee: 'other' })).toMatchObject({ card: { attempts: 1, assignee: 'other' } });
    expect(await kinds()).toEqual(['claimed', 'expired', 'claimed']);
  });

  test('heartbeats renew claims and show the work, but revive nothing', async () => {
    await plan();
    const { id } = await register();
    await claim({ leaseSeconds: 30 });
    const beat = () => board.heartbeat(id, { status: 'working', task: 'VP-1', step: 'verifying', leaseSeconds: 70 });
    await beat();
    wait(61);
    expect((await board.workers('VP')).workers).toMatchObject([{ status: 'offline' }]);
    expect(await beat()).toEqual({ instructions: [], heartbeatSeconds: 15 });
    expect((await board.workers('VP')).workers).toMatchObject([
      { status: 'working', taskKey: 'VP-1', step: 'verifying' },
    ]);
    wait(70);
    expect((await beat()).instructions).toMatchObject([{ type: 'cancel', taskKey: 'VP-1' }]);
    await refused(board.heartbeat(id, { status: 'paused' }), 'invalid');
  });

  test('pause, stop and cancel come in that order for as long as they apply', async () => {
    const task = await plan();
    const { id } = await register();
    await claim();
    expect(await board.cancel('VP-1')).toMatchObject({ column: 'planned', attempts: 0 });
    await refused(board.cancel('VP-1'), 'conflict');
    await board.stopWorker(id);
    await board.pause('VP');
    expect((await board.heartbeat(id, { status: 'working', task: 'VP-1' })).instructions).toEqual([
      { type: 'pause', reason: 'Automation is paused from the board' },
      { type: 'stop', reason: 'Stopped from the board' },
      { type: 'cancel', reason: 'Run by w cancelled', taskId: task.id, taskKey: 'VP-1' },
    ]);
    await board.resume('VP');
    expect((await board.heartbeat(id, { status: 'idle' })).instructions).toMatchObject([{ type: 'stop' }]);
  });

  test('moving a claimed card ends the claim, and editing it does not', async () => {
    await plan();
    await claim();
    expect(await board.edit('VP-1', { title: 'New' })).toMatchObject({ assignee: 'w' });
    expect(await board.move('VP-1', 'ready')).not.toHaveProperty('assignee');
    expect(await kinds()).toEqual(['claimed', 'claim_ended']);
  });

  test('signing off releases claims uncounted, and may be repeated', async () => {
    await plan();
    const { id } = await register();
    await claim();
    await board.signOff(id);
    await board.signOff(id);
    expect(await board.card('VP-1')).toMatchObject({ column: 'planned', attempts: 0 });
    await refused(board.heartbeat(id, { status: 'idle' }), isNewer ? 'not-found' : 'conflict');
  });

  test("a replacement keeps the name's claims, which the old registration can no longer release", async () => {
    await plan();
    const old = await register();
    await claim({ leaseSeconds: 30 });
    if (isNewer) await refused(register(), 'conflict');
    const { id } = await register({ replace: true });
    await board.signOff(old.id);
    wait(100);
    expect(await board.card('VP-1')).toMatchObject({ assignee: 'w' });
    expect(await board.stopWorker(id)).toMatchObject({ status: 'offline' });
    expect(await board.card('VP-1')).toMatchObject({ column: 'planned', attempts: 0 });
  });

  test('long reports are cut by code point', async () => {
    await plan();
    const long = (length) => '😀'.repeat(length);
    expect(
      await report({ summary: long(20_001), failureReason: long(4000), verifyOutput: long(16_005) }),
    ).toMatchObject({
      summary: `${long(20_000)}\n\n[… truncated …]`,
      failureReason: long(4000),
      verifyOutput: `${long(2000)}\n\n[… 5 characters omitted …]\n\n${long(14_000)}`,
    });
  });

  test('a report of any size or content is accepted', async () => {
    await plan();
    const huge = '"😀'.repeat(400_000);
    const stored = await report({
      summary: huge,
      failureReason: huge,
      verifyOutput: `\x1b[31mfirst\0${huge}last\n`,
      commits: Array(250).fill({ sha: 'abcd', subject: huge.slice(0, 30_000) }),
      verifyExitCode: 2 ** 32,
      durationSeconds: -1.5,
    });
    expect(stored).toMatchObject({ verifyExitCode: 2 ** 31 - 1, durationSeconds: 0, commits: { length: 200 } });
    expect(stored.verifyOutput).toMatch(/^first.*\n\n\[… 784110 characters omitted …\]\n\n.*last\n$/);
  });

  test('reports come newest first, past one page', async () => {
    await plan();
    for (let number = 1; number <= 103; number++) await report({ summary: `${number}` });
    const summaries = async (limit) => (await board.reports('VP-1', limit)).map(({ summary }) => Number(summary));
    expect(await summaries(102)).toEqual(Array.from({ length: 102 }, (_, index) => 103 - index));
    expect(await summaries()).toHaveLength(20);
  });
});
