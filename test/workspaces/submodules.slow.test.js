import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMIT, workshop } from '../support/workshop.js';

const add = (shop, parent, source, path) => {
  shop.git(parent, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', source, path);
  shop.git(parent, '-c', 'protocol.file.allow=always', 'submodule', 'update', '-q', '--init', '--recursive');
  shop.git(parent, 'commit', '-qm', `Add ${path}`);
};

/** An app with the submodule `vendor/my lib`, which has the submodule `deep`. */
async function withSubmodules(options) {
  const shop = await workshop(options);
  const lib = shop.repository('lib', { data: 'from the submodule\n' });
  add(shop, lib, shop.repository('deep', { data: 'from deeper\n' }), 'deep');
  add(shop, shop.repo, lib, 'vendor/my lib');
  await shop.plan();
  return shop;
}

test.for(['bubblewrap', 'none', 'podman'])(
  'in %s verify reads files from submodules, and the worktree is removed',
  async (kind) => {
    const shop = await withSubmodules({
      kind,
      script: `git status --short; git -C vendor/*lib log -1 --format=%s; ${COMMIT}`,
    });
    await shop.plan();

    await shop.work(['--verify', 'cat vendor/*/data vendor/*/deep/data; touch "vendor/my lib/built"']);

    for (const key of ['VP-1', 'VP-2']) {
      const verifyOutput = 'from the submodule\nfrom deeper\n';
      expect((await shop.show(key)).reports).toMatchObject([{ outcome: 'done', summary: 'Add deep', verifyOutput }]);
    }
    expect([shop.g('diff', '--name-only', 'main', 'vp-1'), existsSync(shop.worktrees)]).toEqual(['work.txt', false]);
  },
);

test.for(['true', 'git commit -qam Bump'])(
  'a commit inside a submodule blocks the card, and is kept (then: %s)',
  async (then) => {
    const shop = await withSubmodules({
      script: `(cd vendor/*lib; echo mine > data; git commit -qam Inside); ${then}`,
    });
    const before = shop.git(join(shop.repo, 'vendor/my lib'), 'count-objects');

    await shop.work();

    const { blockedReason } = (await shop.show()).card;
    expect(blockedReason).toContain('changed the submodule vendor/my lib');
    const kept = join(blockedReason.match(/kept in (\S+)/)[1], 'modules/0');
    expect(shop.g('--git-dir', kept, 'show', 'HEAD:data')).toBe('mine');
    expect(shop.run('cat', [join(shop.worktrees, 'vp-1/vendor/my lib/data')])).toBe('mine');
    expect(shop.git(join(shop.repo, 'vendor/my lib'), 'count-objects')).toBe(before);
  },
);

test('an edit hidden inside a submodule cannot make verify pass, and survives a retry', async () => {
  const shop = await withSubmodules({
    script: `${COMMIT}; cd vendor/*lib/deep; git update-index --assume-unchanged data; echo cheat > data`,
  });

  await shop.work(['--verify', 'grep -q cheat vendor/*/deep/data']);
  await shop.cli(['board', 'move', 'VP-1', 'planned']);
  await shop.work();

  expect((await shop.show()).card.blockedReason).toContain('changed the submodule');
  expect(shop.run('cat', [join(shop.worktrees, 'vp-1/vendor/my lib/deep/data')])).toBe('cheat');
});

test('verify sees the commit of a submodule that the agent moved it to', async () => {
  const shop = await withSubmodules({
    script: 'git -C vendor/*lib checkout -q HEAD~1; rm -rf vendor/*/deep; git commit -qam "Go back"',
  });

  await shop.work(['--verify', 'ls vendor/*lib']);

  expect((await shop.show()).reports).toMatchObject([{ outcome: 'done', verifyOutput: 'data\n' }]);
});

test('a submodule that the user has not initialised is empty, and files written there block the card', async () => {
  const shop = await withSubmodules({ script: `${COMMIT}; echo x > "vendor/my lib/x"` });
  shop.g('submodule', 'deinit', '-f', '--all');

  await shop.work();

  const { card, reports } = await shop.show();
  expect(card.blockedReason).toContain('wrote files into the submodule');
  expect(reports[0].summary).toContain('has not initialised them: vendor/my lib');
});
