import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { gate } from '../support/mock-model.js';
import { realAgent } from '../support/real-agents.js';
import { processesWith } from '../support/sandboxes-owner.js';
import { workshop } from '../support/workshop.js';

const CASES = [
  ['claude', 'bubblewrap'],
  ['claude', 'docker'],
  ['codex', 'bubblewrap'],
  ['codex', 'podman'],
];

test.for(CASES)('%s in %s calls a tool and types vp, and writes its token nowhere', async ([name, kind]) => {
  const shop = await workshop({ kind });
  const settings = { image: shop.image, mounts: [`${shop.shared}:rw`] };
  const real = await realAgent(shop, name, { settings });
  shop.configure(real.config);
  const held = gate();
  real.mock.play([
    { vp: 'report', input: { kind: 'progress', text: 'Half way there.' } },
    { shell: `vp query --sql "select 'key=' || key from projects"; echo $VP_RUN_TOKEN >${shop.shared}/token` },
    { shell: 'true', hold: held },
  ]);
  await shop.plan();
  const worker = shop.startWork(real.flags, { env: real.env });
  await Promise.race([held.reached, worker.done]);
  expect(real.mock.heard()).toContain('key=VP');
  const token = shop.read('token').trim();
  expect(token).toMatch(/^vpr_/);
  const holders = spawnSync('grep', ['-rlF', '-Dskip', '-f-', shop.root], { input: token, encoding: 'utf8' });
  expect(holders.stdout).toBe(`${shop.shared}/token\n`);
  expect(processesWith(token)).toEqual([]);
  held.release();
  expect((await worker.done).output).toContain('Half way there.');
  expect((await shop.show()).card.column).toBe('review');
});
