import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMIT, workshop } from '../support/workshop.js';

const files = { 'README.md': 'An app.\n', 'in/a': 'a\n', 'out/b': 'b\n' };
const WORK = `git log --oneline && git status --short && git gc -q && ${COMMIT} && echo left > left.txt`;

async function expectHandOver(shop, repo, args = []) {
  await shop.cli(['config', 'allow-dir', repo]);
  await shop.plan();
  const { output } = await shop.work(['--repo', repo, '--once', '--verify', 'git diff --exit-code HEAD', ...args]);
  expect(output).toContain('Handed VP-1 over');
  expect(shop.git(repo, 'diff', '--name-only', 'HEAD', 'vp-1')).toBe('left.txt\nwork.txt');
}

async function withHistory(options) {
  const shop = await workshop({ files, script: WORK, ...options });
  shop.write(join(shop.repo, 'README.md'), 'Second.\n');
  shop.g('commit', '-qam', 'Second');
  shop.g('config', 'uploadpack.allowFilter', 'true');
  return shop;
}

test.for([
  ['a bare repository', ['--bare'], 'bare.git'],
  ['a depth-1 clone', ['--depth', '1', '--no-local'], 'shallow'],
  ['a partial clone', ['--filter=blob:none', '--no-local'], 'partial'],
  ['a path with spaces, a colon and an accent', [], 'my äpp: two'],
])('%s can be worked in', async ([, flags, name]) => {
  const shop = await withHistory();
  shop.git(shop.home, 'clone', '-q', ...flags, shop.repo, name);

  await expectHandOver(shop, join(shop.home, name));
});

test('a clone that borrows its objects, through a chain with an accent in it, can be worked in', async () => {
  const shop = await withHistory();
  shop.git(shop.home, 'clone', '-q', '--shared', shop.repo, 'mittelstück');
  shop.git(shop.home, 'clone', '-q', '--shared', 'mittelstück', 'last');

  await expectHandOver(shop, join(shop.home, 'last'));
});

test('--repo may name a linked worktree, whose branch is then the base', async () => {
  const shop = await withHistory();
  const linked = join(shop.home, 'linked');
  shop.g('worktree', 'add', '-q', '-b', 'older', linked, 'main~1');

  await expectHandOver(shop, linked);
});

test('a SHA-256 repository can be worked in', async () => {
  const shop = await withHistory({ initArgs: ['--object-format=sha256'] });

  await expectHandOver(shop, shop.repo);
});

test('a split index, also in a kept worktree, does not get in the way', async () => {
  const shop = await withHistory({ script: 'exit 1' });
  shop.g('config', 'core.splitIndex', 'true');
  await shop.plan();
  await shop.work(['--once']);
  shop.git(join(shop.worktrees, 'vp-1'), 'update-index', '--split-index');
  shop.setScript(WORK);

  expect((await shop.work()).output).toContain('Handed VP-1 over');
});

test('in a sparse checkout nothing outside the cone is deleted, and a file written there is saved', async () => {
  const shop = await withHistory({
    script: `ls > "$SHARED/seen"; ${COMMIT}; mkdir -p elsewhere; echo x > elsewhere/x`,
  });
  shop.g('sparse-checkout', 'set', 'in');
  await shop.plan();

  await shop.work(['--verify', 'true']);

  expect(shop.read('seen')).toBe('README.md\nin\n');
  expect(shop.g('diff', '--name-status', 'main', 'vp-1')).toBe('A\telsewhere/x\nA\twork.txt');
});

test("the user's excludes and the identity from an includeIf apply", async () => {
  const shop = await workshop({ script: 'touch a.swp b.local c.txt' });
  shop.write('home/.config/git/ignore', '*.swp\n');
  shop.write(join(shop.repo, '.git/info/exclude'), '*.local');
  shop.write('home/work.inc', '[user]\n\tname = "At \\"Work\\" #1"\n');
  shop.g('config', '--global', 'includeIf.gitdir:~/src/.path', '~/work.inc');
  await shop.plan();

  await shop.work();

  expect(shop.g('show', '--name-only', '--format=%an', 'vp-1')).toBe('At "Work" #1\n\nc.txt');
});

test('with a signer that hangs and no author configured, the work is still committed', async () => {
  const shop = await workshop({ script: `${COMMIT}; echo left > left.txt` });
  const signer = shop.write('signer', '#!/bin/sh\nsleep 600\n', 0o755);
  shop.write('home/.gitconfig', `[commit]\ngpgsign = true\n[gpg]\nprogram = ${signer}\n[user]\nuseConfigOnly = true\n`);
  await shop.plan();

  await shop.work();

  expect(shop.g('log', '--format=%an: %s', 'main..vp-1')).toBe('vp: A task\nvp: Work on VP-1');
});

test('eight cards start from a remote-tracking base while config.lock is held, and the config stays as it was', async () => {
  const shop = await workshop({ remote: true });
  shop.g('remote', 'add', 'origin', shop.repo);
  shop.g('fetch', '-q');
  const config = readFileSync(join(shop.repo, '.git/config'));
  shop.write(join(shop.repo, '.git/config.lock'), '');
  const names = [...'abcdefgh'];
  for (const name of names) await shop.plan(name);

  await Promise.all(names.map((name) => shop.work(['--name', name, '--once', '--parallel', '--base', 'origin/main'])));

  expect(shop.board.cards().map(({ column }) => column)).toEqual(names.map(() => 'review'));
  expect(readFileSync(join(shop.repo, '.git/config'))).toEqual(config);
});

test('the branches a/b and a-b get separate worktrees', async () => {
  const shop = await workshop();
  await shop.plan();
  await shop.plan();

  await shop.work(['--task', 'VP-1', '--branch-template', 'a/b', '--keep-worktree']);
  await shop.work(['--task', 'VP-2', '--branch-template', 'a-b', '--keep-worktree']);

  expect([shop.g('show', 'a/b:work.txt'), shop.g('show', 'a-b:work.txt')]).toEqual(['VP-1', 'VP-2']);
  expect(shop.g('worktree', 'list').split('\n')).toHaveLength(3);
});

test("a folder of the user's with the worktree's name is left alone", async () => {
  const shop = await workshop();
  const theirs = shop.write(join(shop.worktrees, 'vp-1/notes'), 'mine');
  await shop.plan();

  await shop.work();

  expect([(await shop.show()).card.column, existsSync(theirs)]).toEqual(['review', true]);
});

test("a person's edits in a kept worktree become part of the retry", async () => {
  const shop = await workshop({ script: 'exit 1' });
  await shop.plan();
  await shop.work(['--once']);
  shop.write(join(shop.worktrees, 'vp-1/hint.txt'), 'Try this.');
  shop.setScript('true');

  await shop.work();

  expect(shop.g('show', 'vp-1:hint.txt')).toBe('Try this.');
});
