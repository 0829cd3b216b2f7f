import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { needPrograms } from '../support/sandboxes.js';
import { COMMIT, workshop } from '../support/workshop.js';

async function withLfs(context, options) {
  needPrograms(context, 'git-lfs');
  const shop = await workshop(options);
  shop.g('lfs', 'install', '--skip-repo');
  shop.write(join(shop.repo, '.gitattributes'), '*.bin filter=lfs diff=lfs merge=lfs -text\n');
  shop.write(join(shop.repo, 'old.bin'), 'old contents\n');
  shop.g('add', '-A');
  shop.g('commit', '-qm', 'Add a large file');
  await shop.plan();
  return shop;
}

test("runs see real contents, commits hold pointers, and new objects reach the user's repository", async (context) => {
  const shop = await withLfs(context, {
    script: `cp old.bin seen.txt; echo first > new.bin; ${COMMIT}; echo second > left.bin`,
  });

  await shop.work(['--verify', 'cat old.bin new.bin left.bin; git status --short']);

  expect((await shop.show()).reports).toMatchObject([
    { outcome: 'done', verifyOutput: 'old contents\nfirst\nsecond\n' },
  ]);
  expect(shop.g('show', 'vp-1:left.bin')).toContain(
    `oid sha256:${createHash('sha256').update('second\n').digest('hex')}`,
  );
  expect(shop.g('diff', '--name-only', 'main', 'vp-1')).toBe('left.bin\nnew.bin\nseen.txt\nwork.txt');
  shop.g('switch', '-q', 'vp-1');
  expect(shop.run('cat', ['seen.txt', 'new.bin', 'left.bin'], shop.repo)).toBe('old contents\nfirst\nsecond');
});

test("objects that the user has not downloaded are fetched from the user's remote", async (context) => {
  const shop = await withLfs(context, { script: 'cp old.bin seen.txt' });
  shop.git(shop.home, 'init', '-q', '--bare', 'remote.git');
  shop.g('remote', 'add', 'origin', `file://${shop.home}/remote.git`);
  shop.g('lfs', 'push', '--all', 'origin');
  shop.run('rm', ['-r', join(shop.repo, '.git/lfs/objects')]);

  await shop.work();

  expect(shop.g('show', 'vp-1:seen.txt')).toBe('old contents');
});

test("the host never calls the server in an agent's .lfsconfig, and stores no object under a false name", async (context) => {
  const calls = [];
  const server = createServer((request, response) => response.end(String(calls.push(request.url)))).listen(
    0,
    '127.0.0.1',
  );
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const id = 'a'.repeat(64);
  const shop = await withLfs(context, {
    script: `git config -f .lfsconfig lfs.url http://127.0.0.1:${server.address().port}/
      printf 'version https://git-lfs.github.com/spec/v1\\noid sha256:${id}\\nsize 5\\n' > bait.bin; ${COMMIT}
      mkdir -p /vp/git/lfs/objects/aa/aa; echo fake > /vp/git/lfs/objects/aa/aa/${id}`,
  });
  await shop.work();
  expect((await shop.show()).card.blockedReason).toContain('does not match its name');
  expect(shop.run('find', [join(shop.repo, '.git/lfs'), '-name', id])).toBe('');

  shop.run('rm', ['-rf', shop.worktrees]);
  await shop.cli(['board', 'move', 'VP-1', 'planned']);
  const { output } = await shop.work();

  expect(output).toContain('Git LFS');
  expect(calls).toEqual([]);
});

test('without git-lfs the worker says so, and no attempt is counted', async (context) => {
  const shop = await withLfs(context);
  const hidden = [
    'bwrap',
    '--dev-bind',
    '/',
    '/',
    '--ro-bind',
    '/dev/null',
    shop.run('sh', ['-c', 'realpath "$(command -v git-lfs)"']),
  ];

  const { code, output } = await shop.work([], { through: hidden });

  expect([code, (await shop.show()).card.attempts, shop.starts()]).toEqual([1, 0, []]);
  expect(output).toContain('Install git-lfs');
});
