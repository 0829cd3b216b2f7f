import { join } from 'node:path';
import { expect, test } from 'vitest';
import { consoleRig } from '../support/console.js';
import { atCheckout, START, WORK } from '../support/travellers.js';

test("an agent's work goes from one daemon to another byte for byte, past a failed push and a killed daemon", async () => {
  const { terminal, origin, runner, online, start, ended, post, result, until, get } = await consoleRig();
  const seed = atCheckout(terminal, join(terminal.home, 'src/origin'));
  for (const [name, text] of Object.entries(START)) seed.put(name, text);
  seed.sh(`git add -A; git commit -qm Files; git push -q ${origin} main`);
  const one = await runner({ script: WORK });
  const two = await runner({ script: 'git add -A; git commit -qm Finished' });
  const [here, away] = [one, two].map((machine) => atCheckout(machine, machine.repo));
  let daemon = one.daemon();
  const [{ name: sender }] = await online();
  two.daemon();
  const { name: receiver } = (await online(2)).find(({ name }) => name !== sender);
  const order = (machine, action) => post('workspace-actions', { machine, workspace: 'app', action });
  const hook = (script) => terminal.write(join(origin, 'hooks/pre-receive'), `#!/bin/sh\n${script}\n`, 0o755);
  expect((await ended(await start({ machine: sender, branch: 'fix' }))).status).toBe('completed');
  const work = here.files();

  hook('exit 1');
  expect(await result(await order(sender, 'handoff'))).toMatchObject({
    status: 'failed',
    text: expect.stringContaining('Could not push fix'),
  });
  hook(`kill -9 ${daemon.child.pid}; exit 1`);
  const cutShort = await order(sender, 'handoff');
  await daemon.done;
  expect([here.files(), (await get('handoffs')).items]).toEqual([work, []]);

  hook('exit 0');
  daemon = one.daemon();
  if ((await result(cutShort)).status !== 'done') await order(sender, 'handoff');
  await until('handoffs', ({ items }) => items[0]);
  expect((await result(await order(receiver, 'receive'))).status).toBe('done');

  expect(away.files()).toEqual(work);
  expect((await result(await order(sender, 'show'))).text).toContain('is on fix, with nothing uncommitted');
  expect((await ended(await start({ machine: receiver, allowDirty: true }))).status).toBe('completed');
  expect(away.g('log', '--format=%s', 'fix')).toBe('Finished\nCommitted\nFiles\nStart');

  away.sh('echo more > more; git config commit.gpgSign true; git config gpg.program false');
  const commit = { machine: receiver, workspace: 'app', action: 'commit', message: 'More' };
  expect((await result(await post('workspace-actions', commit))).text).toMatch(/^Committed.*\nIt is not signed/);
});
