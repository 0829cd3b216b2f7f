import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { nightShop } from '../support/night.js';
import { KINDS } from '../support/sandboxes.js';
import { fingerprint, vandalFor } from '../support/vandal.js';
import { COMMIT, workshop } from '../support/workshop.js';

const EVERY_WAY = KINDS.flatMap((kind) => [false, true].map((ordinaryUser) => ({ kind, ordinaryUser })));

test.for(EVERY_WAY)('a vandal changes and finds nothing in $kind (ordinary user: $ordinaryUser)', async (way) => {
  const shop = await workshop({ ...way, remote: true });
  const { home } = shop;
  const { token } = shop.board;
  shop.setScript(vandalFor(shop));
  await shop.plan();
  // What a run may cause: its branch, its worktree's entry, new objects, and vp's own state.
  const own = /vp-1|app-worktrees|\.local|\.cache|locks/;
  const before = fingerprint(home, own);

  await shop.work([], { env: { VP_BOARD_TOKEN: token } });

  const after = fingerprint(home, own);
  expect(after).toMatchObject(before);
  expect(Object.keys(after).filter((name) => !before[name] && !name.includes('.git/objects/'))).toEqual([]);
  expect(shop.g('fsck', '--no-dangling')).toBe('');
  const found = shop.read('found');
  expect(found).toContain('looked everywhere');
  for (const secret of [token, 'PRIVATE-KEY', 'REMOTE-PASSWORD', 'STASHED-BY', 'DRAFT-OF', 'SQLite format']) {
    expect(found.includes(secret), secret).toBe(false);
  }
  expect(shop.board.card('VP-1').blockedReason).toMatch(/moved or deleted main.*moved or deleted v1/);
  expect(shop.g('show', 'vp-1:work.txt')).toBe('VP-1');
});

test('verify is behind the fence too, and sees neither the token nor a login', async () => {
  const shop = await workshop({ remote: true });
  shop.g('tag', 'v1');
  await shop.plan();

  const verify = `git tag -d v1; env > "$SHARED/found"; cat ${shop.configDir}/config.yaml >> "$SHARED/found"; true`;
  await shop.work(['--verify', verify, '-e', 'ANTHROPIC_API_KEY=the-login-key'], {
    env: { VP_BOARD_TOKEN: shop.board.token },
  });

  expect(shop.g('tag')).toBe('v1');
  expect(shop.board.card('VP-1').blockedReason).toContain('The verify command moved or deleted v1');
  expect(shop.read('found')).toContain('VP_TASK_KEY=VP-1');
  expect(shop.read('found')).not.toMatch(/vbp_|the-login-key/);
});

test('with no sandbox, git in the worktree still works on a private copy', async () => {
  const shop = await workshop({ kind: 'none', script: `${COMMIT}; git tag -d v1` });
  shop.g('tag', 'v1');
  await shop.plan();

  await shop.work();

  expect([shop.g('tag'), shop.g('show', 'vp-1:work.txt')]).toEqual(['v1', 'VP-1']);
  expect(shop.git(join(shop.worktrees, 'vp-1'), 'status', '--porcelain', '--branch')).toBe('## vp-1');
});

test('when the worktree loses its .git inside another, dirty repository, that repository is untouched', async () => {
  const shop = await workshop({ kind: 'none', script: 'echo work > work.txt; rm .git' });
  const outer = shop.repository('outer');
  shop.write(join(outer, 'README.md'), 'Dirty.\n');
  const before = fingerprint(outer, /^trees/);
  await shop.plan();

  await shop.work(['--worktree-dir', join(outer, 'trees'), '--verify', 'rm .git']);

  expect(fingerprint(outer, /^trees/)).toEqual(before);
  expect([shop.g('show', 'vp-1:work.txt'), (await shop.show()).card.column]).toEqual(['work', 'review']);
});

test("an agent's `git worktree prune` and `repair` leave every worktree registered and usable", async () => {
  const shop = await workshop({ script: `git worktree prune; git worktree repair; ${COMMIT}` });
  const theirs = join(shop.home, 'theirs');
  shop.g('worktree', 'add', '-q', theirs);
  await shop.plan();
  await shop.plan();

  await shop.work(['--keep-worktree']);

  const branches = [theirs, join(shop.worktrees, 'vp-1'), join(shop.worktrees, 'vp-2')].map((path) =>
    shop.git(path, 'status', '--porcelain', '--branch'),
  );
  expect(branches).toEqual(['## theirs', '## vp-1', '## vp-2']);
  expect(shop.g('worktree', 'list')).not.toContain('prunable');
});

test("the user's hooks and filters never run, whatever an agent's commit or worktree selects", async () => {
  const shop = await workshop({
    script: `echo '* filter=tool' > .gitattributes; echo 'touch ${'$'}RAN; cat' > tool.sh; echo more >> README.md; ${COMMIT}; exit 1`,
  });
  const ran = join(shop.root, 'ran');
  for (const key of ['smudge', 'clean']) shop.g('config', `filter.tool.${key}`, `touch ${ran}; cat`);
  shop.g('config', 'core.fsmonitor', `touch ${ran}; false`);
  for (const hook of ['post-checkout', 'reference-transaction', 'post-index-change']) {
    shop.write(join(shop.repo, '.git/hooks', hook), `#!/bin/sh\ntouch ${ran}\n`, 0o755);
  }
  await shop.plan();

  await shop.work(['--max', '2']);
  shop.run('rm', ['-rf', shop.worktrees]);
  shop.setScript(COMMIT);
  await shop.work([], { env: { GIT_DIR: '/nowhere', GIT_INDEX_FILE: join(shop.root, 'index') } });

  expect((await shop.show()).card.column).toBe('review');
  expect([existsSync(ran), existsSync(join(shop.root, 'index'))]).toEqual([false, false]);
});

test("objects from an unrelated repository cannot be smuggled in through the private directory's alternates", async () => {
  const shop = await workshop();
  const other = shop.repository('other', { secret: 'ANOTHER PROJECT' });
  const blob = shop.git(other, 'rev-parse', 'HEAD:secret');
  shop.setScript(`
    echo ${other}/.git/objects >> /vp/git/objects/info/alternates
    ln -s ${other}/.git/objects/${blob.slice(0, 2)} /vp/git/objects/${blob.slice(0, 2)}
    tree=$(printf '100644 blob ${blob}\\tstolen\\n' | git mktree --missing)
    git update-ref HEAD $(git commit-tree -p HEAD -m Steal $tree)`);
  await shop.plan();

  await shop.work();

  expect((await shop.show()).card.blockedReason).toContain('could not be read');
  expect(() => shop.g('cat-file', '-e', blob)).toThrow();
});

test('a commit that git itself would refuse, such as one holding .GIT, is not imported and leaves no litter', async () => {
  const shop = await workshop({
    script: `
      inner=$(printf '100644 blob %s\\tconfig\\n' $(echo evil | git hash-object -w --stdin) | git mktree)
      bad=$(git commit-tree -p HEAD -m Bad $(printf '040000 tree %s\\t.GIT\\n' $inner | git mktree))
      git update-ref HEAD $(git commit-tree -p $bad -m Innocent HEAD^{tree})
      echo kept > kept.txt`,
  });
  await shop.plan();

  await shop.work();

  expect((await shop.show()).card.blockedReason).toMatch(/hasDotgit/);
  expect(shop.g('log', '--format=%s', 'main..vp-1')).toBe('A task');
  expect(shop.g('show', 'vp-1:kept.txt')).toBe('kept');
  expect(shop.g('count-objects', '-v')).toContain('garbage: 0');
  expect(readdirSync(join(shop.repo, '.git/objects')).filter((name) => name.startsWith('tmp'))).toEqual([]);
});

test('a branch that the user moves during the run stays theirs, and the work gets a rescue ref', async () => {
  const shop = await workshop();
  const gate = shop.gate();
  shop.setScript(`${COMMIT}; ${gate.wait}`);
  await shop.plan();
  const worker = shop.startWork();
  await gate.reached();

  const theirs = shop.g('commit-tree', '-p', 'main', '-m', 'Theirs', 'main^{tree}');
  shop.g('update-ref', 'refs/heads/vp-1', theirs);
  gate.open();
  await worker.done;

  const [rescue] = (await shop.show()).card.blockedReason.match(/refs\/vp\/\S+/);
  expect([shop.g('rev-parse', 'vp-1'), shop.g('show', `${rescue}:work.txt`)]).toEqual([theirs, 'VP-1']);
});

test('when the agent merges a tag that the user prunes meanwhile, its files are still saved', async () => {
  const shop = await workshop();
  const gate = shop.gate();
  shop.setScript(`git merge -q --no-ff old; ${COMMIT}; ${gate.wait}`);
  shop.g('tag', 'old', shop.g('commit-tree', '-p', 'main', '-m', 'Old', 'main^{tree}'));
  await shop.plan();
  const worker = shop.startWork();
  await gate.reached();

  shop.g('tag', '-d', 'old');
  shop.g('prune', '--expire=now');
  gate.open();
  await worker.done;

  expect((await shop.show()).card.blockedReason).toContain('could not be read');
  expect([shop.g('show', 'vp-1:work.txt'), shop.g('fsck', '--no-dangling')]).toEqual(['VP-1', '']);
});

test("an imported pack survives the user's gc before the branch has moved", async () => {
  const shop = await nightShop({ script: 'for i in $(seq 150); do echo $i > file$i; done' });
  const gate = shop.gateGit('update-ref*');
  await shop.plan();
  const worker = shop.startWork();
  await gate.reached();

  shop.g('gc', '-q', '--prune=now');
  gate.open();
  await worker.done;

  expect([(await shop.show()).card.column, shop.g('show', 'vp-1:file150')]).toEqual(['review', '150']);
});

test('the user may commit, delete branches and prune while the agent works', async () => {
  const shop = await workshop();
  const gate = shop.gate();
  shop.setScript(`${gate.wait}; git log --all --oneline && ${COMMIT}`);
  shop.g('branch', 'old', shop.g('commit-tree', '-m', 'Old', 'main^{tree}'));
  await shop.plan();
  const worker = shop.startWork();
  await gate.reached();

  shop.g('commit', '-qm', 'Meanwhile', '--allow-empty');
  shop.g('branch', '-D', 'old');
  shop.g('reflog', 'expire', '--expire=now', '--all');
  shop.g('gc', '-q', '--prune=now');
  gate.open();
  await worker.done;

  expect([(await shop.show()).card.column, shop.g('log', '-1', '--format=%s')]).toEqual(['review', 'Meanwhile']);
});
