import { expect, test } from 'vitest';
import { inside } from '../support/inside.js';
import { workshop } from '../support/workshop.js';

test('status shows the work in hand, and then that its worker has died', async () => {
  const shop = await workshop();
  const run = await inside(shop);
  await shop.cli(['board', 'pause', '--reason', 'Release day']);
  expect(await shop.json(['status'])).toMatchObject({
    daemon: null,
    runs: [{ kind: 'agent', taskKey: 'VP-1', status: 'running' }],
    workers: [{ project: 'VP', agent: 'mine' }],
    pauses: [{ kind: 'project', what: 'VP', reason: 'Release day' }],
    anomalies: [],
  });
  run.worker.child.kill('SIGKILL');
  await run.worker.done;
  const shown = await shop.ok(['status']);
  expect(shown).toMatch(/^run_owner_missing +Run \w+ of VP-1 died/m);
  expect(shown).not.toContain('Runs (');
});
