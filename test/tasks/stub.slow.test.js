import { expect, test } from 'vitest';
import { office, script } from './office.js';

const WAITS = "waiting LIKE 'a person is asked%'";
const firstRequest = async (shop) => (await shop.json(['inbox', 'list']))[0];

test('report-and-finish reports progress, and completes', async () => {
  const shop = await office();

  const { code, stdout } = await shop.task(['stub', 'Try it', '--sync']);

  const [run] = await shop.settled();
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/^Done: committed stub-task.txt.\n\nIts work is on the branch/),
  ]);
  expect(await shop.cli(['task', 'logs', run.id])).toMatch(
    /\[Progress: Working on it.\].*\[Done: .*\[Run completed\]\n$/s,
  );
});

test('ask-then-finish waits for its answer', async () => {
  const shop = await office();
  const { id } = await shop.create(['stub', 'Try it'], { env: { VP_STUB_SCRIPT: 'ask-then-finish' } });
  expect(await shop.reaches(id, WAITS)).toMatchObject({ status: 'running' });

  await shop.cli(['inbox', 'answer', (await firstRequest(shop)).id, 'Yes']);

  expect(await shop.ended(id)).toMatchObject({ status: 'completed' });
});

test('the time limit pauses while a person is asked, and an unanswered question parks the run until its answer', async () => {
  const shop = await office({ config: { answerSeconds: 9 } });
  const parked = await shop.finish(['stub', 'stub: ask-then-finish', '--timeout', '8s']);
  expect(parked).toMatchObject({ status: 'needs-input', detail: expect.stringContaining('Shall I write the file?') });
  await shop.settled();

  await shop.cli(['inbox', 'answer', (await firstRequest(shop)).id, 'Yes']);

  const [, resumed] = await shop.settled();
  expect(resumed).toMatchObject({ status: 'completed', sessionId: parked.sessionId });
  expect(await shop.cli(['task', 'logs', resumed.id])).toContain('Turn 2 of session');
});

test.for([
  ['allow', 'completed'],
  ['deny', 'failed'],
])('permission-then-finish, after %s, has %s', async ([decision, status]) => {
  const shop = await office();
  const { id } = await shop.create(['stub', 'stub: permission-then-finish', '--permissions', 'ask']);
  await shop.reaches(id, WAITS);

  await shop.cli(['inbox', decision, (await firstRequest(shop)).id]);

  expect(await shop.ended(id)).toMatchObject({ status });
});

test('crash fails with its exit code', async () => {
  const shop = await office();
  expect(await shop.task(['stub', 'stub: crash', '--sync'])).toMatchObject({ code: 1, stdout: '' });
  expect(await shop.settled()).toMatchObject([
    { status: 'failed', exitCode: 3, detail: expect.stringContaining('crashed') },
  ]);
});

test('hang ends by a cancel or by its time limit', async () => {
  const shop = await office();
  const { id } = await shop.create(['stub', 'stub: hang', '--timeout', '0']);
  const limited = await shop.create(['stub', 'stub: hang', '--timeout', '1s']);
  expect(await shop.reaches(id, "stage = 'sent'")).toMatchObject({ timeoutMs: null });

  expect(await shop.cli(['task', 'cancel', id])).toBe(`Run ${id}: cancelled.\n`);

  expect(await shop.ended(limited.id)).toMatchObject({ status: 'failed', detail: 'The time limit of 1s was reached.' });
});

test('usage-limit frees its slot and the profile, holds its login, and resumes when the pause is lifted', async () => {
  const shop = await office({ config: { daemon: { jobs: 1 } } });
  const LIMITED = "status = 'queued' AND waiting LIKE 'stub is at its usage limit until%'";
  const { id } = await shop.create(['stub', 'stub: usage-limit']);
  await shop.reaches(id, LIMITED);
  const later = await shop.create(['stub', 'Try it']);

  expect(await shop.finish(['mine', script('echo free')])).toMatchObject({ status: 'completed' });
  expect(await shop.reaches(later.id, LIMITED)).toMatchObject({ startedAt: null });
  await shop.cli(['board', 'resume']);

  await shop.reaches(id, `repeats = 2 AND ${LIMITED}`);
  expect(await shop.cli(['task', 'logs', id])).toContain('Turn 2 of session');
  await shop.cli(['task', 'cancel', id]);
  await shop.cli(['board', 'resume']);
  expect(await shop.ended(later.id)).toMatchObject({ status: 'completed' });
});
