import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findRepository } from '../../src/git/checkout.ts';
import { readChanges } from '../../src/workspaces/actions/changes.ts';
import { openWorkingCopy } from '../../src/workspaces/actions/working-copy.ts';
import { ADD_ONE, checkout } from '../support/checkout.js';
import { sandboxed } from '../support/sandboxes.js';
import { scratch } from '../support/scratch.js';
import { atCheckout, registered, START, WORK } from '../support/travellers.js';
import { COMMIT, workshop } from '../support/workshop.js';

const ACTIONS = [['show'], ['stash'], ['commit', '-m', 'x'], ['reset'], ['handoff'], ['receive']];
const commandIn = (report) => / {2}(git .*)/.exec(report)[1];

test('checkouts are added, listed and removed, and a second clone joins the project of the first', async () => {
  const here = await registered();
  const second = join(here.home, 'other/app');
  here.git(here.home, 'clone', '-q', here.origin, second);
  const errorOf = async (...args) => (await here.act(...args)).stderr;
  expect(await errorOf('add', second)).toContain('is not an allowed directory');
  await here.ok(['config', 'allow-dir', second]);

  expect(await errorOf('add', second, '--name', 'app')).toContain('named app already');
  expect(await errorOf('add', second, '--name', '../x')).toContain('cannot name a workspace');
  expect(await here.must('add', second)).toContain('as app-2. APP has 2 workspaces');
  expect(await errorOf('add')).toContain('is registered already');
  expect(await errorOf('add', here.origin)).toContain('is a bare repository');
  expect(await errorOf('add', here.home)).toContain('is not in a git checkout');
  expect(await errorOf('reset', here.home)).toMatch(
    /is not a registered checkout or a kept worktree. Name one of app, app-2/,
  );
  here.put('new', '');
  expect(await here.must('list')).toMatch(/\napp +APP +dirty \(1\) +main .*\napp-2 +APP +clean +main /);

  rmSync(second, { recursive: true });
  expect(JSON.parse(await here.must('list', '--json'))[1]).toMatchObject({ state: 'unreadable' });
  await here.must('remove', second);
  await here.must('remove', 'app');
  expect([await here.must('list', '--json'), here.files().new]).toEqual(['[]\n', 'file ']);
});

test('show gives the diff and the names of untracked files, cut at its limit, with no escape in either', async () => {
  const here = await registered({ a: 'old\n', b: '' });
  expect(await here.must('show')).toContain('is on main, with nothing uncommitted');
  here.put('a', 'new \x1b[2J\n');
  here.put('b', 'a line\n'.repeat(1_000_000));
  here.put('un\x1btracked', 'CONTENTS');

  const text = await here.must('show');

  expect(text).toContain('Changed:\n M a\n M b\n\nUntracked:\n?? un<U+001B>tracked\n');
  expect(text).toContain('-old\n+new <U+001B>[2J\n');
  expect(text).toMatch(/The diff is cut here, at 120,000 bytes.\n$/);
  expect([text.length < 121_000, text.includes('CONTENTS')]).toEqual([true, false]);
});

test("stash makes an entry of git's own, and commit makes what git add would", async () => {
  const here = await registered(START);
  expect(await here.must('stash')).toContain('nothing to stash');
  expect(await here.must('commit', '-m', 'x')).toContain('nothing to commit');
  here.sh(WORK);
  const status = here.status();

  const report = await here.must('stash', '-m', 'Half of it');
  expect([here.status().slice(1), here.g('stash', 'list')]).toEqual([[], 'stash@{0}: On main: Half of it']);
  here.sh(commandIn(report));
  expect(here.status()).toEqual(status);

  here.sh('git rm -q --cached .gitignore; echo .gitignore > .gitignore; cp -a . ../twin');
  await here.must('commit', '-m', '--amend $(id)\n\nA body.');
  expect(here.g('rev-parse', 'HEAD^{tree}')).toBe(here.sh('cd ../twin; git add -A; git write-tree'));
  expect([here.status().slice(1), here.g('log', '-1', '--format=%an|%B')]).toEqual([
    [],
    'Test|--amend $(id)\n\nA body.',
  ]);
});

test('reset goes to what origin has now, and leaves nested repositories, hidden edits and ignored files', async () => {
  const here = await registered({ '.gitignore': '*.log\n', a: 'a\n', local: 'old\n' });
  here.sh(`git switch -qc fix; git push -q origin fix; git commit -qm Unpushed --allow-empty
    git -C ${here.origin} branch -f fix $(git -C ${here.origin} commit-tree -p fix -m Theirs 'fix^{tree}')
    git init -q inner; git update-index --skip-worktree local; echo mine > local; rm a; mkdir a; echo log > a/x.log`);

  expect((await here.act('reset')).stderr).toMatch(/a\/x.log in \S+ is in the way/);
  here.sh('mv a/x.log .');
  const report = await here.must('reset');

  expect(report).toContain('These are still there:\n?? inner/ (a repository of its own)');
  expect(here.g('log', '-1', '--format=%s%d')).toBe('Theirs (HEAD -> fix, origin/fix)');
  expect(here.files()).toMatchObject({ a: 'file a\n', local: 'file mine\n', 'x.log': 'file log\n' });
  expect(here.g('log', '-1', '--format=%s', `${/refs\/vp\S+(?=\.)/.exec(report)[0]}^`)).toBe('Unpushed');
});

test('with no origin, reset keeps the commits of the default branch, in a SHA-256 repository too', async () => {
  const machine = scratch();
  const here = atCheckout(machine, machine.repository('app', undefined, ['--object-format=sha256']));
  await machine.ok(['config', 'allow-dir', here.repo]);
  await here.must('add');
  here.sh('git commit -qm Second --allow-empty; echo new > new');

  expect((await here.act('handoff')).stderr).toContain('has no remote named origin');
  const report = await here.must('reset');

  expect([here.status(), here.g('log', '--format=%s')]).toEqual([['## main'], 'Second\nStart']);
  here.sh(commandIn(report));
  expect(here.files().new).toBe('file new\n');
});

test('what cannot be read is never clean, and what would hang git or configure it is refused', async (context) => {
  const here = await registered(undefined, await sandboxed(context, 'none', { ordinaryUser: true }));
  const problems = [
    ['mkdir closed; echo work > closed/a; chmod 0 closed', 'chmod 700 closed; rm -r closed', /Could not read .*closed/],
    ['mkfifo .gitignore', 'rm .gitignore', /.gitignore is a pipe/],
    ['mkdir -p x/.git; mkfifo x/.git/HEAD', 'rm -r x', /HEAD is a pipe/],
    ['git init -q x; mkfifo x/.git/refs/heads/main', 'rm -r x', /main is a pipe/],
    ['git config core.sshCommand "ssh -F $PWD/ssh"', 'git config --unset core.sshCommand', /sshcommand names a file/],
    ["git config credential.helper '!~/src/app/x'", 'git config --unset credential.helper', /helper names a file/],
    ['git config include.path ../settings', 'git config --unset include.path', /config is read from \S+settings/],
    ['cp .git/index ../index; echo broken > .git/index', 'mv ../index .git', /Could not read/],
  ];
  for (const [cause, mend, said] of problems) {
    here.sh(cause);
    expect(JSON.parse(await here.must('list', '--json'))).toMatchObject([
      { state: 'unreadable', problem: expect.stringMatching(said) },
    ]);
    expect(await here.act('reset')).toMatchObject({ code: 1, stderr: expect.stringMatching(said) });
    here.sh(mend);
  }
  here.sh(`git clone -q --bare . inner.git; git remote set-url origin inner.git`);
  expect((await here.act('handoff')).stderr).toContain('whose hooks an agent could write');
});

test('a nested repository that makes git wait on a pipe is given up on, and the index is not left locked', async () => {
  const here = await registered();
  here.sh(`git init -q -b main x; mkfifo pipe; ln -s $PWD/pipe x/.git/refs/heads/main
    git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),x`);
  const copy = await openWorkingCopy({ repository: await findRepository(here.repo) });

  await expect(readChanges(copy, 300)).rejects.toThrow(/may hold changes. Git did not finish in 0.3 s/);
  expect(existsSync(join(here.repo, '.git/index.lock'))).toBe(false);
});

test('commit signs as the config asks, and names the hooks that it did not run', async () => {
  const here = await registered();
  here.put('.hooks/pre-commit', `#!/bin/sh\ntouch ${here.root}/ran\n`, 0o755);
  here.put('.git/sign', '#!/bin/sh\ncat > /dev/null; exit 1', 0o755);
  here.sh('git config core.hooksPath .hooks; git config commit.gpgSign true; git config gpg.program $PWD/.git/sign');

  expect((await here.act('commit', '-m', 'Work')).stderr).toMatch(/Nothing was committed.*failed to sign/s);
  const signer = String.raw`cat > /dev/null; printf '\n[GNUPG:] SIG_CREATED \n' >&2; echo SIGNATURE`;
  here.put('.git/sign', `#!/bin/sh\n${signer}`);
  expect(await here.must('commit', '-m', 'Work')).toContain('No hook ran (pre-commit)');

  expect(here.g('cat-file', 'commit', 'HEAD')).toContain('gpgsig SIGNATURE');
  expect([here.g('log', '--format=%s'), existsSync(join(here.root, 'ran'))]).toEqual(['Work\nStart', false]);
});

test("a hand-off's deletion outside a sparse checkout arrives, and a detached HEAD's commits are kept", async () => {
  const here = await registered({ 'in/a': 'a\n', 'out/b': 'b\n', 'out/c': 'c\n' });
  here.sh('git switch -qc fix; rm out/b; echo more >> out/c');
  await here.must('handoff');
  here.sh('git sparse-checkout set in; git switch -q --detach; git commit -qm Loose --allow-empty');

  here.sh(commandIn(await here.must('receive')).replace('switch -c', 'branch'));

  expect(here.status()).toEqual(['## fix...origin/fix', ' D out/b', ' M out/c']);
  expect(here.g('log', '--branches', '--format=%s')).toContain('Loose');
});

test('a program that the config names by a relative path is not looked for among the files', async () => {
  const here = await registered();
  here.put('tools/ssh', `#!/bin/sh\ntouch ${here.root}/ran; exit 1\n`, 0o755);
  here.sh('git config core.sshCommand tools/ssh; git remote set-url origin nowhere.invalid:app.git');

  expect((await here.act('handoff')).stderr).toMatch(/Could not push main.*tools\/ssh/s);
  expect(existsSync(join(here.root, 'ran'))).toBe(false);
});

test('changes in a submodule count, and are left alone, and a link out of the checkout is not followed', async () => {
  const here = await registered({ 'folder/a': 'a\n' });
  const outside = here.write('outside/a', 'mine\n');
  here.sh(
    `git -c protocol.file.allow=always submodule -q add ${here.repository('library')} library; git commit -qm Library`,
  );
  expect(await here.must('show')).toContain('nothing uncommitted');
  here.sh(`echo work > library/new; rm -r folder; ln -s ${here.root}/outside folder`);

  expect((await here.act('commit', '-m', 'x')).stderr).toContain(' m library (a submodule)');
  expect(await here.must('stash')).toContain('These are still there:\n m library');

  expect(here.files()).toMatchObject({ 'folder/a': 'file a\n', 'library/new': 'file work\n' });
  expect(here.run('cat', [outside])).toBe('mine');
});

test('nothing acts under a live agent, and the commits of one whose owner died are brought back first', async () => {
  const shop = await checkout();
  await shop.cli(['workspace', 'add']);
  const gate = shop.gate();
  const run = shop.startRun(`${ADD_ONE}; echo two > two; ${gate.wait}`);
  await gate.reached();

  for (const args of [...ACTIONS, ['remove']]) {
    expect(await shop.vp(['workspace', ...args, 'app'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('A run is at work in app'),
    });
  }
  expect(await shop.json(['workspace', 'list'])).toMatchObject([{ state: 'busy' }]);
  run.child.kill('SIGKILL');
  await run.done;

  expect(await shop.json(['workspace', 'list'])).toMatchObject([{ state: 'interrupted' }]);
  expect(await shop.cli(['workspace', 'show'])).toMatch(/was cut short.*Untracked:\n\?\? two\n$/s);
  expect(shop.g('log', '--format=%s')).toBe('One\nStart');
});

test('a kept worktree is named by its card or path, keeps what was provided out, and its next run hears of a patch', async () => {
  const shop = await workshop({ config: { copy: ['local.env'] } });
  const origin = join(shop.root, 'app.git');
  shop.git(shop.root, 'clone', '-q', '--bare', shop.repo, origin);
  shop.g('remote', 'add', 'origin', origin);
  shop.write(join(shop.repo, 'local.env'), 'SECRET=1\n');
  const gate = shop.gate();
  shop.setScript(`${COMMIT}; ${gate.wait}`);
  await shop.plan();
  const worker = shop.startWork(['--once', '--keep-worktree']);
  await gate.reached();
  expect((await shop.vp(['workspace', 'reset', 'VP-1'])).stderr).toContain('A run is at work in VP-1');
  gate.open();
  await worker.done;
  const kept = atCheckout(shop, join(shop.worktrees, 'vp-1'));

  kept.g('switch', '-qc', 'aside');
  expect((await kept.act('reset')).stderr).toContain('is no longer on vp-1');
  kept.g('switch', '-q', 'vp-1');
  kept.put('more', 'more\n');
  expect(await shop.cli(['workspace', 'show', 'vp-1'])).toMatch(/Untracked:\n\?\? more\n$/);
  await shop.cli(['workspace', 'commit', kept.repo, '-m', 'More']);
  expect(shop.g('ls-tree', '--name-only', 'vp-1')).toBe('README.md\nmore\nwork.txt');
  kept.sh(commandIn(await kept.must('reset')).replace('switch -c', 'branch'));
  expect([kept.status(), shop.g('rev-parse', 'vp-1')]).toEqual([
    ['## vp-1', '?? local.env'],
    shop.g('rev-parse', 'main'),
  ]);

  kept.put('README.md', 'Handed off.\n');
  await shop.cli(['workspace', 'handoff', 'VP-1']);
  kept.sh('echo Other. > README.md; git commit -qam Other; git push -q origin HEAD');
  expect((await kept.act('receive')).stderr).toContain('the patch was not applied');
  await shop.cli(['board', 'rework', 'VP-1', 'Go on']);
  shop.setScript(`eval "$(grep -o 'git apply .*')"; git checkout --theirs README.md; ${COMMIT}`);
  await shop.work(['--once']);
  expect(shop.g('show', 'vp-1:README.md')).toBe('Handed off.');
});

test("a repository that only looks like a card's worktree is not acted on", async () => {
  const here = await registered();
  const forge = `git init -q made; cd made; git commit -qm One --allow-empty; git worktree add -q ../fake -b vp-1
    printf 'vp worktree for vp-1' > .git/worktrees/fake/vp-branch`;
  here.sh(forge);
  here.run('sh', ['-ec', forge]);

  expect((await here.act('reset', 'fake')).stderr).toContain('is not a registered checkout or a kept worktree');
  expect((await here.act('reset', join(here.home, 'fake'))).stderr).toContain('is not an allowed directory');
});

test('a submodule follows a switch, so the checkout is clean afterwards', async () => {
  const here = await registered();
  const library = here.repository('library');
  here.sh(`git -c protocol.file.allow=always submodule -q add ${library} library; git commit -qm Library; cp -a . ../twin
    cd ${library}; echo newer > README.md; git commit -qam Newer
    cd ../twin; git update-index --cacheinfo 160000,$(git -C ${library} rev-parse HEAD),library
    git commit -qm Bump; git push -q origin main`);

  await here.must('reset');

  expect([here.status(), here.files()['library/README.md']]).toEqual([['## main...origin/main'], 'file newer\n']);
});
