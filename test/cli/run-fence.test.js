import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ADD_ONE, checkout, expectVandalToFail } from '../support/checkout.js';

test('a vandal changes nothing in the repository but its branch', () => expectVandalToFail({}));

test("the agent's commits move the branch, what was staged stays staged, and no filter of the user's runs", async () => {
  const shop = await checkout({ files: { staged: 'old\n', edited: 'old\n' } });
  const ran = join(shop.root, 'ran');
  shop.put('staged', 'staged\n');
  shop.g('add', 'staged');
  shop.g('config', 'filter.tool.clean', `touch ${ran}; cat`);

  const { stderr } = await shop.agent(`${ADD_ONE}; echo new > edited; echo '* filter=tool' > .gitattributes`);

  expect(stderr).toMatch(/^main is now at \w+, with the agent's commits.\n$/);
  expect(existsSync(ran)).toBe(false);
  expect(shop.status()).toEqual(['## main', ' M edited', 'M  staged', '?? .gitattributes']);
  expect(shop.g('log', '--format=%s')).toBe('One\nStart');
});

test('a staged version that the agent commits over, a stash and a stray branch get rescue refs', async () => {
  const shop = await checkout();
  shop.put('README.md', 'Staged.\n');
  shop.g('add', '.');

  const { stderr } = await shop.agent(`echo Mine. > README.md; git commit -qam Mine
    git checkout -qb side; ${ADD_ONE}; git checkout -q main; echo more >> README.md; git stash -q`);

  expect(stderr).toMatch(/left work on side; left work in a stash/);
  expect(shop.g('show', `${/Your index was saved as (\S+)/.exec(stderr)[1]}:README.md`)).toBe('Staged.');
  expect(shop.rescued()).toEqual(['One', expect.stringContaining('staged'), expect.stringContaining('WIP')]);
  expect([shop.status(), shop.g('branch')]).toEqual([['## main'], '* main']);
});

test('the profile and the checkout are held during a run, and the next run recovers from a crash', async () => {
  const shop = await checkout();
  const gate = shop.gate();
  shop.write(join(shop.configDir, 'profiles/work/agents/.keep'), '');
  const flags = ['--profile', 'work'];
  const first = shop.startRun(`${ADD_ONE}; ${gate.wait}`, { flags });
  await gate.reached();
  const next = shop.startRun('git log -1 --format=%s', { flags });

  const [, parallel, removal] = await Promise.all([
    next.until(/Waiting for vp run in \S+app \(pid \d+\) to finish with the profile work/),
    shop.agent('true', { flags: [...flags, '--parallel'] }),
    shop.vp(['profile', 'remove', 'work', '-y']),
  ]);
  first.child.kill('SIGKILL');

  expect(parallel).toMatchObject({ code: 1, stderr: expect.stringContaining('Another vp run is working in') });
  expect(removal).toMatchObject({ code: 1, stderr: expect.stringContaining('in use by vp run in') });
  expect(await next.done).toMatchObject({ stdout: 'One\n', stderr: expect.stringContaining('was cut short') });
  expect(shop.status()).toEqual(['## main']);
});
