import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ADD_ONE, checkout, expectVandalToFail } from '../support/checkout.js';
import { KINDS } from '../support/sandboxes.js';
import { fingerprint } from '../support/vandal.js';

test.for(KINDS)('a vandal started by an ordinary user changes nothing but its branch in %s', (kind) =>
  expectVandalToFail({ kind, ordinaryUser: true }),
);

test('in a subfolder of a linked worktree, only that worktree and its branch move', async () => {
  const shop = await checkout({ files: { 'lib/a': 'a\n' } });
  const linked = join(shop.home, 'src/linked');
  shop.g('worktree', 'add', '-q', linked);
  shop.allow(linked);

  const { stdout } = await shop.agent(`pwd; ${ADD_ONE}; rm ../.git`, { cwd: join(linked, 'lib') });

  expect([stdout, shop.g('show', 'linked:lib/one')]).toEqual(['/workspace/lib\n', 'one']);
  expect([shop.status(linked), shop.status()]).toEqual([['## linked'], ['## main']]);
  expect(shop.g('log', '--format=%s')).toBe('Start');
});

test('a subfolder that alone is allowed, and a folder that is no repository, are lent as they are', async () => {
  const shop = await checkout({ files: { 'lib/a': 'a\n', secret: '' } });
  const [lib, notes] = [join(shop.repo, 'lib'), join(shop.write('home/notes/b', ''), '..')];
  shop.allow(lib, notes);

  expect(await shop.agent('ls -A', { cwd: lib })).toMatchObject({
    stdout: 'a\n',
    stderr: expect.stringContaining('no git here'),
  });
  expect(await shop.agent('ls -A', { cwd: notes })).toMatchObject({ stdout: 'b\n', stderr: '' });
});

test('a detached HEAD follows the commits, and stays detached', async () => {
  const shop = await checkout();
  shop.g('checkout', '-q', '--detach');

  await shop.agent(ADD_ONE);

  expect(shop.status()).toEqual(['## HEAD (no branch)']);
  expect(shop.g('log', '--format=%s%d')).toBe('One (HEAD)\nStart (main)');
});

test.for(['sha1', 'sha256'])('an unborn branch stays unborn until the first commit (%s)', async (format) => {
  const shop = await checkout();
  const cwd = join(shop.write('home/new/mine', 'mine\n'), '..');
  shop.git(cwd, 'init', '-q', '-b', 'trunk', `--object-format=${format}`);
  shop.allow(cwd);

  expect(await shop.agent('git status -sb', { cwd })).toMatchObject({ code: 0, stderr: '' });
  expect(shop.status(cwd)).toEqual(['## No commits yet on trunk', '?? mine']);
  expect((await shop.agent(ADD_ONE, { cwd })).stderr).toMatch(/^trunk is now at \w+, with the agent's commits.\n$/);
  expect(shop.status(cwd)).toEqual(['## trunk', '?? mine']);
});

test.for([
  ['commits', ['commit', '-q', '--allow-empty', '-m', 'Theirs'], 'Theirs\nStart'],
  ['switches branches', ['checkout', '-qb', 'other'], 'Start'],
])("when the user %s meanwhile, the agent's commits get a rescue ref", async ([, theirs, log]) => {
  const shop = await checkout();
  const gate = shop.gate();
  const run = shop.startRun(`${ADD_ONE}; ${gate.wait}`);
  await gate.reached();
  shop.g(...theirs);
  gate.open();

  expect((await run.done).stderr).toContain('Saved as refs/vp/rescue/main/unmerged-');
  expect([shop.g('log', '--format=%s', 'main'), shop.rescued()]).toEqual([log, ['One']]);
  expect(shop.status().slice(1)).toEqual(['?? one']);
});

test('what was staged and then committed needs no rescue, even if the agent edits it again', async () => {
  const shop = await checkout();
  shop.put('README.md', 'Staged.\n');
  shop.put('intended', 'Intended.\n');
  shop.g('add', 'README.md');
  shop.g('add', '-N', 'intended');

  await shop.agent('git commit -qm Theirs; echo more >> README.md; git commit -qam Mine');

  expect([shop.status(), shop.rescued()]).toEqual([['## main'], ['']]);
});

test("submodules keep their files and their repositories, and the agent's commits in one are kept", async () => {
  const shop = await checkout();
  shop.g('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', shop.repository('lib'), 'vendor/lib');
  shop.g('clone', '-q', shop.repository('old'), 'old');
  shop.g('add', 'old');
  shop.g('commit', '-qm', 'Add submodules');
  shop.put('vendor/lib/draft', 'Draft.\n');
  const repositories = () => ['.git/modules', 'old/.git'].map((name) => fingerprint(join(shop.repo, name), /^$/));
  const before = repositories();

  const quiet = await shop.agent(`git status -s; ${ADD_ONE}`);
  const { stderr } = await shop.agent(`git -C old tag v1; cd vendor/lib; ${ADD_ONE}; git config a.b c; rm .git`);

  expect(repositories()).toEqual(before);
  expect(quiet).toMatchObject({ stdout: ' ? vendor/lib\n', stderr: expect.not.stringContaining('submodule') });
  expect(stderr).toContain('made commits in the submodule vendor/lib');
  expect(readFileSync(join(/kept in (\S+)/.exec(stderr)[1], 'modules/0/logs/HEAD'), 'utf8')).toContain('commit: One');
  expect(shop.status(join(shop.repo, 'vendor/lib')).slice(1)).toEqual(['?? draft', '?? one']);
});

test('during a merge the agent resolves files, and the user concludes it', async () => {
  const shop = await checkout();
  shop.g('checkout', '-qb', 'side');
  shop.g('commit', '-q', '--allow-empty', '-m', 'Side');
  shop.g('checkout', '-q', 'main');
  shop.g('merge', '-q', '--no-ff', '--no-commit', 'side');

  const { stderr } = await shop.agent('echo Resolved. > README.md; git commit -qam Mine');

  expect(stderr).toContain('A merge is in progress');
  shop.g('commit', '-qam', 'Merge');
  expect([shop.g('log', '-1', '--format=%s', 'HEAD^2'), shop.g('show', 'HEAD:README.md')]).toEqual([
    'Side',
    'Resolved.',
  ]);
});

test('a git directory among the files is out of reach too', async () => {
  const shop = await checkout();
  shop.g('init', '-q', '--separate-git-dir', join(shop.repo, 'store'));

  await shop.agent(`${ADD_ONE}; git config --file store/config a.b c`);

  expect(shop.g('config', '--list')).not.toContain('a.b');
  expect(shop.g('show', 'main:one')).toBe('one');
});

test("with no sandbox the agent uses the real repository, after a fenced run's commits are recovered", async () => {
  const shop = await checkout();
  const linked = join(shop.home, 'src/linked');
  shop.g('worktree', 'add', '-q', linked);
  shop.allow(linked);
  const gate = shop.gate();
  const first = shop.startRun(`${ADD_ONE}; ${gate.wait}`, { cwd: linked });
  await gate.reached();
  first.child.kill('SIGKILL');
  await first.done;

  await shop.agent('git tag v1', { cwd: linked, flags: ['--sandbox', 'none'] });

  expect([shop.g('show', 'v1:one'), shop.status(linked)]).toEqual(['one', ['## linked']]);
});
