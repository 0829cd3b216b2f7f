import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMIT, workshop } from '../support/workshop.js';

const start = (shop, args, script, env) =>
  shop.start(['shell', ...args, '-a', 'mine', '--', 'sh', '-c', script], { cwd: shop.repo, env });

test("when setup fails the shell opens all the same, and only then has setup's secrets", async () => {
  const shop = await workshop();
  shop.configure({ repositories: { [shop.repo]: { setup: { secrets: { TOKEN: 'env:MINE' } } } } });
  const shell = (setup) => start(shop, ['--setup', setup], 'echo "[$TOKEN]"', { MINE: 'registry-token' }).done;

  expect(await shell('exit 4')).toMatchObject({
    stdout: '[registry-token]\n',
    stderr: expect.stringContaining('code 4'),
  });
  expect(await shell('true')).toMatchObject({ code: 0, stdout: '[]\n' });
});

test.for(['bubblewrap', 'podman', 'none'])('in %s, the work of a killed shell is saved by the next', async (kind) => {
  const shop = await workshop({ kind, script: `${COMMIT}; exit 1` });
  const trees = join(shop.home, 'trees');
  await shop.plan();
  await shop.work(['--once', '--branch-template', 'task/{key}', '--worktree-dir', trees]);
  const gate = shop.gate();
  const first = start(shop, ['VP-1'], `echo half > draft; ${gate.wait}`);
  await gate.reached();
  first.child.kill('SIGKILL');
  await first.done;

  expect((await start(shop, ['VP-1'], 'git show HEAD:draft').done).stdout).toBe('half\n');
  expect([shop.g('show', 'task/vp-1:draft'), existsSync(join(trees, 'task-vp-1'))]).toEqual(['half', true]);
});

test.for([
  [['VP-1'], 1, /VP-1 has no branch/],
  [['VP-9'], 1, /VP-9/],
  [['npm', 'test'], 2, /Put -- before the command/],
])('shell %j is refused', async ([args, code, message]) => {
  const shop = await workshop();
  await shop.plan();
  expect(await shop.vp(['shell', ...args], { cwd: shop.repo })).toMatchObject({
    code,
    stderr: expect.stringMatching(message),
  });
});
