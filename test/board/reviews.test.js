import { beforeEach, describe, expect, test } from 'vitest';
import { conversation, openQuestion } from '../../src/board/conversation.ts';
import { holdClock, openEmbedded, openRemote, openServed } from './boards.js';

let board;
let server;
let wait;

const use = (open) =>
  beforeEach(async () => {
    wait = holdClock();
    ({ board, server } = await open());
    await board.add('VP', { title: 'A task', details: 'Export it.' }, 'planned');
  });
const refused = (promise, kind) => expect(promise).rejects.toMatchObject({ kind });
const claim = (more) => board.claim({ project: 'VP', assignee: 'w', ...more });
const deliver = async (headSha = 'abcd') =>
  board.handOver((await claim()).task.key, { assignee: 'w', branchName: 'vp-1', headSha });
const ask = (note) => claim().then(() => board.release('VP-1', { assignee: 'w', outcome: 'needs_input', note }));
const review = (assignee, more) => claim({ assignee, mode: 'review', ...more });
const submit = (assignee, verdict, more) => board.submitReview('VP-1', { assignee, verdict, headSha: 'abcd', ...more });
const judge = (assignee, verdict, more) => review(assignee).then(() => submit(assignee, verdict, more));
const register = () => board.register({ project: 'VP', name: 'r', agent: '', machine: '', mode: 'review' });
const said = async () => conversation(await board.history('VP-1')).map(({ kind, message }) => `${kind}: ${message}`);

const WITH_REVIEWS = [
  ['the embedded board', openEmbedded],
  ['a newer board over HTTP', () => openRemote({ revision: 'newer' })],
  ['our own server', openServed],
];

describe.each([...WITH_REVIEWS, ['a core board over HTTP', openRemote]])('%s', (_, open) => {
  use(open);

  test('a question blocks the card, uncounted, until it is answered once', async () => {
    await refused(ask(' '), 'invalid');
    const asked = await ask('CSV or TSV?');
    expect(asked).toMatchObject({ column: 'planned', attempts: 0, blockedReason: 'Needs input: CSV or TSV?' });
    expect(openQuestion(asked)).toBe('CSV or TSV?');
    expect(await claim()).toMatchObject({ claimed: false });
    await refused(board.answer('VP-1', '\0'), 'invalid');
    expect(openQuestion(await board.answer('1', 'CSV'))).toBeUndefined();
    await refused(board.answer('VP-1', 'TSV'), 'conflict');
    expect(await claim()).toMatchObject({ claimed: true });
  });

  test('rework takes only handed-over cards, keeps the branch, and refuses what it would have to cut', async () => {
    await refused(board.rework('VP-1', 'Again'), 'conflict');
    await deliver();
    await refused(board.rework('VP-1', 'x'.repeat(3e6)), 'invalid');
    expect(await board.rework('1', 'Again')).toMatchObject({ key: 'VP-1', column: 'planned', branchName: 'vp-1' });
  });
});

describe.each(WITH_REVIEWS)('%s', (_, open) => {
  use(open);

  test('the conversation has questions, answers and feedback, oldest first', async () => {
    expect(await board.features()).toMatchObject({ questions: true, reviews: true });
    await ask('Which?');
    await board.answer('VP-1', 'This');
    await deliver();
    await judge('r', 'rework', { note: 'Test it' });
    await deliver('beef');
    await board.rework('VP-1', 'Rename it');
    expect(await said()).toEqual(['question: Which?', 'answer: This', 'feedback: Test it', 'feedback: Rename it']);
  });

  test('a review claim leaves the card in Review, and is found and renewed by its holder', async () => {
    expect(await review('r')).toMatchObject({ claimed: false });
    await deliver();
    const first = await review('r', { leaseSeconds: 30 });
    expect(first).toMatchObject({ card: { column: 'review' }, review: { reviewer: 'r', headSha: 'abcd', open: true } });
    expect(first.card).not.toHaveProperty('assignee');
    expect([await review('r'), await review('s')]).toMatchObject([{ claimed: false }, { claimed: false }]);
    expect(await board.heldReviews('VP', 'r')).toEqual([first.review]);
    expect([await board.heldReviews('VP', 's'), await board.heldReviews('OT', 'r')]).toEqual([[], []]);
    await board.pause('VP');
    const { review: renewed } = await review('r', { task: 'VP-1', leaseSeconds: 100 });
    expect([renewed.id, Date.parse(renewed.leaseExpiresAt) - Date.now()]).toEqual([first.review.id, 100_000]);
  });

  test('a verdict needs the holder, the head and, to object, a note', async () => {
    await deliver();
    await review('r');
    await refused(submit('s', 'approve'), 'conflict');
    await refused(submit('r', 'approve', { headSha: 'abcde' }), 'conflict');
    await refused(submit('r', 'approve', { headSha: undefined }), 'invalid');
    for (const verdict of ['rework', 'needs_input']) await refused(submit('r', verdict), 'invalid');
    expect(await submit('r', 'approve')).toMatchObject({ column: 'pr_ready', items: [{ verdict: 'approve' }] });
    await refused(submit('r', 'approve'), 'conflict');
  });

  test('approvals count once for each reviewer and head', async () => {
    await refused(board.setReviewLimits('VP', { requiredApprovals: 6 }), 'invalid');
    await board.setReviewLimits('VP', { requiredApprovals: 2 });
    await deliver('beef');
    expect(await judge('r', 'approve', { headSha: 'beef' })).toMatchObject({ column: 'review', approvedBy: ['r'] });
    await refused(review('r', { task: 'VP-1' }), 'conflict');
    await judge('s', 'rework', { headSha: 'beef', note: 'No' });
    await deliver();
    expect(await judge('s', 'approve')).toMatchObject({ column: 'review', approvals: 1, reviewRounds: 1 });
    expect(await judge('r', 'approve')).toMatchObject({ column: 'pr_ready', approvals: 2, reviewRounds: 0 });
  });

  test('rework ends the other reviews, and the last round blocks the card in Review', async () => {
    await board.setReviewLimits('VP', { requiredApprovals: 2, maxReviewRounds: 2 });
    await deliver();
    await review('s');
    expect(await judge('r', 'rework', { note: 'No' })).toMatchObject({ column: 'planned', openReviews: 0 });
    await deliver('beef');
    await judge('r', 'rework', { headSha: 'beef', note: 'Still no' });
    const blockedReason = expect.stringContaining('Still no');
    expect(await board.card('VP-1')).toMatchObject({ column: 'review', reviewRounds: 2, blockedReason });
    expect(await review('s')).toMatchObject({ claimed: false });
    expect(await board.rework('VP-1', 'Once more')).not.toHaveProperty('blockedReason');
  });

  test('a reviewer returns after a release or an answer, but not after failing', async () => {
    await deliver();
    await judge('r', 'released');
    await judge('r', 'needs_input', { note: 'Intended?' });
    expect(await review('s')).toMatchObject({ claimed: false });
    expect(await board.answer('VP-1', 'Yes')).toMatchObject({ column: 'review' });
    await judge('r', 'failed');
    expect([await review('r'), await review('s')]).toMatchObject([{ claimed: false }, { claimed: true }]);
  });

  test.each([
    ['expiry', () => wait(60)],
    ['a cancel', () => board.cancel('VP-1')],
    ['a move', () => board.move('VP-1', 'done')],
    ['rework', () => board.rework('VP-1', 'Again')],
  ])('heartbeats renew a review until %s ends it, uncounted', async (_, end) => {
    await deliver();
    const { worker } = await register();
    const beat = () => board.heartbeat(worker.id, { status: 'working', task: 'VP-1', leaseSeconds: 60 });
    await review('r', { leaseSeconds: 30 });
    await beat();
    wait(59);
    expect([worker.mode, (await beat()).instructions]).toEqual(['review', []]);
    await end();
    expect((await beat()).instructions).toMatchObject([{ type: 'cancel', taskKey: 'VP-1' }]);
    await refused(submit('r', 'approve'), 'conflict');
    expect(await board.card('VP-1')).toMatchObject({ attempts: 0 });
  });

  test('signing off frees a review for another name', async () => {
    await deliver();
    const { worker } = await register();
    await review('r');
    await board.signOff(worker.id);
    expect(await review('s')).toMatchObject({ claimed: true });
  });

  test('a report keeps its kind, verdict and feedback', async () => {
    const report = { outcome: 'needs_input', summary: '', commits: [] };
    expect(await board.addReport('VP-1', report)).toMatchObject({ outcome: 'needs_input', kind: 'implement' });
    const judged = { kind: 'review', verdict: 'rework' };
    expect(await board.addReport('VP-1', { ...report, ...judged, feedback: 'x'.repeat(20_001) })).toMatchObject({
      ...judged,
      feedback: `${'x'.repeat(20_000)}\n\n[… truncated …]`,
    });
  });
});

describe('a core board over HTTP', () => {
  use(openRemote);

  test('gets no request in review mode, and is asked for its features until it answers', async () => {
    server.requests.length = 0;
    server.fail(/mcp-info/, { status: 503 });
    await refused(review('r'), 'unavailable');
    const peek = () => board.peek({ project: 'VP', assignee: 'r', mode: 'review' });
    for (const call of [() => review('r'), peek, register, () => submit('r', 'approve')])
      await refused(call(), 'invalid');
    expect(server.requests.map(({ line }) => line)).toEqual(['GET /api/mcp-info', 'GET /api/mcp-info']);
  });

  test('has no features when it lacks the list of tools', async () => {
    server.fail(/mcp-info/, { status: 404, body: { detail: 'Not Found' } });
    expect(await board.features()).toEqual({ questions: false, reviews: false });
  });

  test('gets back the Planned card that it handed to a reviewer who took it for a newer one', async () => {
    server.fail(/mcp-info/, { status: 200, body: { tools: ['submit_review'] } });
    await refused(review('r'), 'invalid');
    expect(server.card('VP-1')).toMatchObject({ column: 'planned', attempts: 0 });
  });

  test('keeps answers and feedback in the details, once even when the move has to be repeated', async () => {
    await ask('Which?');
    await board.answer('VP-1', 'This');
    await deliver();
    server.fail(/^PATCH .api.board/, { status: 503 });
    await refused(board.rework('VP-1', 'Again'), 'unavailable');
    await board.rework('VP-1', 'Again');
    const parts = ['Export it.', '## Question', 'Which?', '## Answer', 'This', '## Review feedback', 'Again'];
    expect(server.task('VP-1').details).toBe(parts.join('\n\n'));
  });

  test('takes the report of a question as a failure', async () => {
    const stored = await board.addReport('VP-1', { outcome: 'needs_input', summary: 'Which?', commits: [] });
    expect(stored).toMatchObject({ outcome: 'failed', failureReason: 'Needs input', summary: 'Which?' });
  });
});
