import { expect, test } from 'vitest';
import { COMMIT_HELLO } from '../support/mock-model.js';
import { kill, midRun, nightShop, ONE_CLAIM, processes } from '../support/night.js';
import { ENGINES, loopbackOnly } from '../support/sandboxes.js';

test.each(ENGINES)('in %s an agent dies with its worker, and no container is left', async (kind) => {
  const { shop, line, worker } = await midRun({ kind, remote: true });
  const containers = () => shop.client('ps', '--all', '--no-trunc', '--filter', `volume=${shop.shared}`, '--quiet');
  expect(containers()).not.toBe('');

  await kill(worker);
  await line.dead;
  await shop.work();

  expect([await shop.story(), shop.g('show', 'vp-1:draft.txt')]).toEqual([ONE_CLAIM, 'draft']);
  await expect.poll(containers, { timeout: 20_000 }).toBe('');
});

test.for(['claude', 'codex'])('the real %s resumes its session after its worker is killed', async (name, context) => {
  loopbackOnly(context);
  const shop = await nightShop({ remote: true });
  const [gate, line] = [shop.gate(), shop.lifeline()];
  const { mock, flags } = await shop.real(name, { command: `${line.hold}; echo walrus > draft.txt; ${gate.wait}` });
  await shop.plan('Remember the narwhal');
  const worker = shop.startWork(flags);
  await gate.reached();
  // Claude Code writes its history a moment after it acts.
  const sessions = () => shop.run('grep', ['-rl', 'walrus', `${shop.stateDir}/sessions`]);
  await expect.poll(sessions, { timeout: 20_000 }).toContain('.jsonl');

  await kill(worker);
  await line.dead;
  mock.script.command = COMMIT_HELLO;
  await shop.work(flags);

  expect([await shop.story(), shop.g('show', 'vp-1:draft.txt')]).toEqual([ONE_CLAIM, 'walrus']);
  expect(JSON.stringify(mock.requests.at(-1).body)).toMatch(/narwhal.*echo walrus.*hello\.txt/);
});

test('an agent that cannot be stopped keeps its claim, and the worker leaves without signing off', async () => {
  const { shop, worker } = await midRun({ remote: { heartbeatSeconds: 1 } });
  // The other sandbox waits to save the agent's work.
  const sandbox = processes().find(
    ({ parent, command }) => parent === worker.child.pid && /^\S*bwrap (?!.*commit_leftovers)/s.test(command),
  );

  process.kill(sandbox.pid, 'SIGSTOP');
  shop.board.call('POST', `/api/workers/${shop.board.workers()[0].id}/stop`);

  expect(await worker.done).toMatchObject({ code: 1, stderr: expect.stringContaining('could not be stopped') });
  expect(await shop.story()).toEqual({ column: 'in_progress', attempts: 0, history: ['claimed'], reports: ['failed'] });
  expect(shop.board.requests.filter(({ line }) => /sign-off/.test(line))).toEqual([]);
});
