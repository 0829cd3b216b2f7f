import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ENGINES } from '../support/sandboxes.js';
import { atCheckout } from '../support/travellers.js';
import { commit, office, script } from '../tasks/office.js';

/** An office whose project has `count` clones of one origin, named app and app-2. */
async function lender(count = 1, options = {}) {
  const shop = await office(options);
  if (options.ordinaryUser) execFileSync('chown', ['-R', '--reference', shop.repo, join(shop.home, '.local')]);
  const origin = join(shop.root, 'app.git');
  shop.git(shop.root, 'clone', '-q', '--bare', shop.repo, origin);
  shop.g('remote', 'add', 'origin', origin);
  const repos = [shop.repo, `${shop.repo}-2`].slice(0, count);
  for (const repo of repos) {
    if (!existsSync(repo)) shop.git(shop.root, 'clone', '-q', origin, repo);
    await shop.ok(['config', 'allow-dir', repo]);
    await shop.ok(['workspace', 'add', repo]);
  }
  const there = (...args) => shop.git(origin, ...args);
  const argsOf = (text, flags) => [
    'mine',
    script(text),
    '--parallel',
    ...(flags.includes('--workspace') ? [] : ['--workspace']),
    ...flags,
  ];
  return {
    ...{ shop, there },
    checkouts: repos.map((repo) => atCheckout(shop, repo)),
    begin: (text, ...flags) => shop.create(argsOf(text, flags)),
    run: (text, ...flags) => shop.finish(argsOf(text, flags)),
    logOf: ({ id }) => shop.cli(['task', 'logs', id]),
    advance: (branch, subject, from = branch) =>
      there('update-ref', `refs/heads/${branch}`, there('commit-tree', '-p', from, '-m', subject, `${from}^{tree}`)),
  };
}

const failure = (pattern) => ({ status: 'failed', detail: expect.stringMatching(pattern) });

test("a run gets its branch from origin's copy, the named base or the default, with .git fenced", async () => {
  const { checkouts, run, advance } = await lender();
  const [app] = checkouts;
  advance('main', 'Newer');
  advance('sprint', 'Sprint', 'main');
  advance('theirs', 'Theirs', 'main');
  const logOf = (branch) => app.g('log', '--format=%s', branch).split('\n');

  await run(`git config vp.planted yes; ${commit('one')}`, '--branch', 'fresh');
  await run(commit('two'), '--branch', 'on-sprint', '--base', 'sprint');
  await run('true', '--branch', 'theirs');
  advance('theirs', 'More');
  await run(commit('three'), '--branch', 'theirs');

  expect(['fresh', 'on-sprint', 'theirs', 'main'].map(logOf)).toEqual([
    ['Add one', 'Newer', 'Start'],
    ['Add two', 'Sprint', 'Newer', 'Start'],
    ['Add three', 'More', 'Theirs', 'Newer', 'Start'],
    ['Start'],
  ]);
  expect(await run('true', '--base', 'missing')).toMatchObject(failure(/"missing" is not a branch/));
  app.g('update-ref', 'refs/stash', app.g('commit-tree', '-m', 'Kept back', 'HEAD^{tree}'));
  expect(await run('true', '--base', 'stash')).toMatchObject(failure(/"stash" is not a branch/));
  expect([app.status(), app.g('config', '--list').includes('planted')]).toEqual([
    ['## theirs...origin/theirs [ahead 1]'],
    false,
  ]);
});

test('a dirty checkout is refused with its files named, unless --allow-dirty, which the transcript records', async () => {
  const { shop, checkouts, run, logOf } = await lender();
  const [app] = checkouts;
  app.sh('git switch -qc other; echo other > README.md; git commit -qam Other; git switch -q main');
  app.sh('echo mine >> README.md; echo mine > notes');
  const work = app.files();

  expect(await run('true')).toMatchObject(failure(/uncommitted changes:\s+M README.md\s\?\? notes\s.*--allow-dirty/s));
  expect(await run('true', '--allow-dirty', '--branch', 'other')).toMatchObject(
    failure(/could not be switched to other/),
  );
  expect([shop.read('starts'), app.files()]).toEqual(['', work]);
  const allowed = await run('git add notes; git commit -qm Notes', '--allow-dirty', '--branch', 'fix');

  expect(await logOf(allowed)).toContain('builds on uncommitted changes (--allow-dirty):\n M README.md\n?? notes');
  expect([app.status(), app.files()]).toEqual([['## fix', ' M README.md'], work]);
});

test("a session's next turn may go on with the files that it left, but not with a person's", async () => {
  const { shop, checkouts, run } = await lender();
  const { sessionId } = await run('echo half > half');
  const again = () => shop.finish(['--session-id', sessionId, script('echo more >> half')]);

  expect(await run('true')).toMatchObject(failure(/\?\? half/));
  expect(await again()).toMatchObject({ status: 'completed' });
  checkouts[0].put('half', 'mine\n');
  expect(await again()).toMatchObject(failure(/\?\? half/));
});

test('two checkouts take two runs at once, and a third queues and says why', async () => {
  const { shop, checkouts, begin } = await lender(2, { config: { daemon: { jobs: 4 } } });
  const gate = shop.gate();
  const runs = [await begin(gate.wait), await begin(gate.wait)];
  await Promise.all([gate.reached(), gate.reached()]);

  const third = await begin(commit('third'));

  expect(await shop.reaches(third.id, "waiting LIKE 'no free%'")).toMatchObject({
    status: 'queued',
    waiting: expect.stringContaining('no free workspace in APP (2 here, all busy)'),
  });
  expect(await shop.json(['workspace', 'list'])).toMatchObject([{ state: 'busy' }, { state: 'busy' }]);
  gate.open();
  expect((await shop.ended(third.id)).status).toBe('completed');
  gate.open();
  for (const { id } of runs) expect((await shop.ended(id)).status).toBe('completed');
  expect(checkouts.filter((checkout) => checkout.files().third)).toHaveLength(1);
});

test('work that is not pushed pins its branch to one checkout, until it is handed off', async () => {
  const { shop, checkouts, begin, run } = await lender(2, { config: { daemon: { jobs: 4 } } });
  const [first, second] = checkouts;
  const gate = shop.gate();
  await run(commit('one'), '--workspace', 'app-2', '--branch', 'fix');
  await begin(gate.wait, '--workspace', 'app-2');
  await gate.reached();

  expect(await run('true', '--workspace', 'app', '--branch', 'fix')).toMatchObject(failure(/not pushed in app-2/));
  const pinned = await begin(commit('two'), '--branch', 'fix');
  await shop.reaches(pinned.id, "waiting LIKE '%not pushed in app-2, which is busy%'");
  gate.open();
  await shop.ended(pinned.id);
  expect([first.g('branch'), second.g('log', '--format=%s')]).toEqual(['* main', 'Add two\nAdd one\nStart']);

  await second.must('handoff');
  await run(commit('three'), '--workspace', 'app', '--branch', 'fix');
  expect(first.g('log', '--format=%s')).toBe('Add three\nAdd two\nAdd one\nStart');
});

test("the next run's briefing says where a patch that did not apply is, and the run can apply it", async () => {
  const { shop, checkouts, run } = await lender();
  const [app] = checkouts;
  app.sh('git switch -qc fix; echo Handed off. > README.md');
  await app.must('handoff');
  app.sh('echo Other. > README.md; git commit -qam Other; git push -q origin fix');
  await app.act('receive');

  const told = await run(
    `eval "$(grep '^  git apply' "$SHARED/prompt-$VP_RUN_ID")"; git checkout --theirs README.md; ${commit('x')}`,
  );
  const later = await run('true', '--branch', 'fix');

  expect(shop.promptOf(told.id)).toMatch(/did not apply here. It is in \S+app\.handoff-\w+\.patch/);
  expect(app.g('show', 'fix:README.md')).toBe('Handed off.');
  expect(shop.promptOf(later.id)).not.toContain('handoff');
});

test("the commits of a run whose daemon was killed reach the branch before the next run's", async () => {
  const { shop, checkouts, begin, run } = await lender();
  const gate = shop.gate();
  const daemon = shop.start(['daemon']);
  await daemon.until(/The daemon is up/);
  // The next daemon repeats a turn that it cannot tell had begun.
  await begin(`[ -e one ] || { ${commit('one')}; ${gate.wait}; }`, '--branch', 'fix');
  await gate.reached();
  daemon.child.kill('SIGKILL');
  await daemon.done;

  await run(commit('two'), '--branch', 'fix');

  expect(checkouts[0].g('log', '--format=%s')).toBe('Add two\nAdd one\nStart');
});

test.for([...ENGINES.map((kind) => ({ kind })), { kind: 'podman', ordinaryUser: true }])(
  "a checkout with a submodule is lent in a container, and its files stay its owner's: %o",
  async (way) => {
    const { shop, checkouts, run } = await lender(1, way);
    const [app] = checkouts;
    app.sh(`git -c protocol.file.allow=always submodule -q add ${shop.repository('library')} library
      git commit -qm Library; git push -q origin main`);

    const work = `git config vp.planted yes; git -C library log --format=%s; ${commit('one')}; echo two > two`;
    expect(await run(work, '--branch', 'fix')).toMatchObject({ status: 'completed', result: 'Start' });

    expect([app.g('log', '--format=%s'), app.status()]).toEqual(['Add one\nLibrary\nStart', ['## fix', '?? two']]);
    expect([app.g('config', '--list').includes('planted'), app.sh('find . ! -user "$(id -u)"')]).toEqual([false, '']);
    await app.must('handoff');
  },
);

test("a detached HEAD's commits get a ref before a run switches away, and origin's branch is tracked", async () => {
  const { checkouts, run, logOf, advance } = await lender();
  const [app] = checkouts;
  advance('theirs', 'Theirs', 'main');
  app.sh('git switch -q --detach; git commit -qm Loose --allow-empty');

  const log = await logOf(await run('true', '--branch', 'theirs'));

  expect(app.g('log', '-1', '--format=%s', /Saved 1 commit as (\S+)\./.exec(log)[1])).toBe('Loose');
  expect(app.status()).toEqual(['## theirs...origin/theirs']);
});

test('a submodule that an agent forged is not read as one of the checkout', async () => {
  const { shop, checkouts, run } = await lender();
  const [app] = checkouts;
  app.sh(`git -c protocol.file.allow=always submodule -q add ${shop.repository('library')} library
    git commit -qm Library; git push -q origin main`);
  const other = shop.repository('other', { 'PRIVATE-NAME': '' });
  await run(
    `mkdir m fake; echo gitdir: ../fake > m/.git; git rev-parse HEAD > fake/HEAD; ln -s ${other}/.git/index fake/index; ` +
      `echo ${app.repo}/.git/modules/library > fake/commondir; ` +
      'git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),m; git commit -qm Forged',
    '--branch',
    'fix',
  );

  const { result } = await run('grep -rl PRIVATE-NAME /vp/git; echo Looked', '--allow-dirty');

  expect(result).toBe('Looked');
  expect(await app.must('show')).toContain('m (a submodule with its own .git, not looked into)');
});
