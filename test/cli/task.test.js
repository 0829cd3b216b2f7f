import { expect, test } from 'vitest';
import { COMMIT, workshop } from '../support/workshop.js';

async function running() {
  const shop = await workshop();
  const gate = shop.gate();
  shop.setScript(`echo before; ${gate.wait}; echo after; ${COMMIT}`);
  await shop.plan();
  const worker = shop.startWork(['--verify', 'echo checked']);
  const [, id] = await worker.until(/vp task logs (\w+)/);
  await gate.reached();
  const follower = shop.start(['task', 'logs', id.slice(0, 6), '--follow']);
  await follower.until(/before/);
  return { shop, gate, worker, id, follower };
}

test('a run can be followed to its end, then listed, shown and removed', async () => {
  const { shop, gate, worker, id, follower } = await running();
  expect(await shop.json(['task', 'status', id])).toMatchObject({ status: 'running', taskKey: 'VP-1', kind: 'agent' });
  expect(await shop.vp(['task', 'rm', id])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`vp task cancel ${id}`),
  });

  gate.open();

  expect((await follower.done).stdout).toBe('before\nafter\n[Run completed]\n');
  await worker.done;
  expect(await shop.cli(['task', 'list'])).toMatch(
    new RegExp(`VP-1 +completed .* verify: echo checked\n${id} +VP-1 +completed .* mine\n$`),
  );
  expect(await shop.cli(['task', 'status', id])).toMatch(/Exit code +0\n\nbefore\nafter/);
  await shop.cli(['task', 'rm', id]);
  expect(await shop.vp(['task', 'logs', id])).toMatchObject({ code: 1, stderr: expect.stringContaining('no run') });
  expect(await shop.cli(['task', 'rm', '--all'])).toBe('Removed 1 run.\n');
});

test('cancelling a run gives its card back uncounted, and the worker does not take it again', async () => {
  const { shop, worker, id } = await running();

  expect(await shop.cli(['task', 'cancel', 'vp-1'])).toBe(`Run ${id}: cancelled.\n`);

  await worker.done;
  expect(await shop.show()).toMatchObject({
    card: { column: 'planned', attempts: 0 },
    reports: [{ outcome: 'cancelled' }],
  });
});

test('when the worker dies, following ends and the run shows as failed', async () => {
  const { shop, worker, id, follower } = await running();

  worker.child.kill('SIGKILL');

  expect((await follower.done).code).toBe(0);
  expect(await shop.json(['task', 'status', id])).toMatchObject({ status: 'failed', detail: 'Its worker died' });
});
