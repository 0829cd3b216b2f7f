import { expect, test } from 'vitest';
import { ENGINES } from '../support/sandboxes.js';
import { SYSTEM_PATH } from '../support/scratch.js';
import { TOOLCHAINS } from '../support/toolchains.js';
import { workshop } from '../support/workshop.js';

test.for(Object.keys(TOOLCHAINS))(
  "verify in bubblewrap uses %s under the home folder, from cron's short PATH too",
  async (name, context) => {
    const shop = await workshop();
    const { path, command, output } = TOOLCHAINS[name](context, shop);
    await shop.plan();
    await shop.plan();

    await shop.work(['--once', '--verify', command], { env: { PATH: `${path}:${SYSTEM_PATH}` } });
    await shop.work(['--once', '--verify', command], { env: { PATH: '/usr/bin:/bin' } });

    for (const key of ['VP-1', 'VP-2']) {
      expect((await shop.show(key)).reports).toMatchObject([
        { outcome: 'done', verifyOutput: expect.stringMatching(output) },
      ]);
    }
  },
);

test.for(ENGINES)("verify works in %s as an ordinary user, though the image's entrypoint needs root", async (kind) => {
  const shop = await workshop({ kind, ordinaryUser: true });
  await shop.plan();

  await shop.work(['--verify', 'id -u; touch ~/writable']);

  expect((await shop.show()).reports).toMatchObject([{ outcome: 'done', verifyOutput: `${shop.uid}\n` }]);
});

test('with no usable sandbox the worker exits 3 with the line that installs one, and claims nothing', async () => {
  const shop = await workshop({ config: { sandbox: 'auto' } });
  await shop.plan();
  const bwrap = shop.run('sh', ['-c', 'realpath "$(command -v bwrap)"']);

  const result = await shop.work([], { through: ['bwrap', '--dev-bind', '/', '/', '--ro-bind', '/dev/null', bwrap] });

  expect(result).toMatchObject({ code: 3, stderr: expect.stringMatching(/install.* bubblewrap/) });
  expect((await shop.show()).history).toEqual([]);
});
