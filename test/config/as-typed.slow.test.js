import { existsSync, renameSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { workshop } from '../support/workshop.js';

test('a card is worked with ~, relative paths, a prefixed URL and 1h30m, none of them expanded by a shell', async () => {
  const shop = await workshop({ remote: { prefix: '/team/board' } });
  shop.configure({ board: { url: `${shop.board.url}//`, token: shop.board.token } });
  renameSync(shop.configDir, join(shop.home, 'réglages'));
  await shop.plan();
  const args = ['--agent', 'MINE', '--repo', '../src/app/', '--worktree-dir', '~/my trees', '--keep-worktree'];
  const env = { VP_CONFIG_DIR: '~/réglages/', VP_STATE_DIR: './state' };

  await shop.ok(['board', 'work', ...args, '--timeout', '1h30m', '--lease', '1H 30M'], {
    cwd: join(shop.home, 'src'),
    env,
  });

  expect(shop.board.card('VP-1').column).toBe('review');
  expect(shop.board.requests.find(({ line }) => line === 'POST /api/board/claim').body.leaseSeconds).toBe(5400);
  expect(['my trees/vp-1/work.txt', 'src/state/vp.db'].filter((path) => !existsSync(join(shop.home, path)))).toEqual(
    [],
  );
});

test('the default agent may be in any letter case, as on the command line', async () => {
  const shop = await workshop({ config: { default_agent: 'Mine' } });
  expect(await shop.cli(['doctor', '--quick'])).toMatch(/^ok +agent +mine/m);
});

// A file of this size could not be read whole, so each refusal shows that it was not.
test.for([
  ['.config/vibepod/config.yaml', ['config', 'show'], /128 KB/],
  ['plan.yaml', ['board', 'import', 'plan.yaml', '--project', 'VP'], /8192 KB|8 MB/],
  ['plan.md', ['board', 'import', 'plan.md', '--project', 'VP'], /256 KB/],
  ['details.md', ['board', 'add', 'A task', '--details-file', 'details.md', '--project', 'VP'], /2 MiB/],
])('a %s of 64 GB is refused with its limit', async ([name, args, limit]) => {
  const machine = scratch();
  truncateSync(machine.write(join(machine.home, name), ''), 2 ** 36);
  expect(await machine.vp(args)).toMatchObject({ code: 1, stderr: expect.stringMatching(limit) });
});
