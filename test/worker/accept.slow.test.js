import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CATCH_UP, morningShop, NOTED, OWN_FILE } from '../support/morning.js';
import { kill } from '../support/night.js';
import { needPrograms } from '../support/sandboxes.js';
import { COMMIT } from '../support/workshop.js';

const refusal = (pattern) => ({ code: 1, stdout: expect.stringMatching(pattern) });

test('a verify that fails only after the update goes back with its output', async () => {
  const shop = await morningShop({
    script: `${CATCH_UP}; echo "$prompt" | grep -q test_pair && touch fixed; ${OWN_FILE}`,
  });
  const verify = ['--verify', 'test -e fixed -o ! -e other.txt || { echo FAIL test_$(echo pair); exit 1; }'];
  await shop.handOver(verify);
  const main = shop.commit({ 'other.txt': 'other\n' });

  expect(await shop.accept()).toMatchObject(refusal(/Sent VP-1 back.*FAIL test_pair/));
  expect(shop.at('main')).toBe(main);
  await shop.work(verify);

  expect(await shop.accept()).toMatchObject({ code: 0 });
  expect(shop.filesOn('main')).toEqual(['README.md', 'VP-1.txt', 'fixed', 'other.txt']);
});

test('a verify that now fails on the commit that passed leaves the card in Review, and a flag overrides it', async () => {
  const shop = await morningShop();
  await shop.handOver(['--verify', 'test ! -e "$SHARED/broken"']);
  shop.commit({ 'other.txt': 'other\n' });
  shop.write('shared/broken', '');

  expect(await shop.accept()).toMatchObject(refusal(/now fails too/));
  expect(await shop.accept(['VP-1', '--verify', NOTED])).toMatchObject({ code: 0 });
  expect(shop.verified()).toEqual([shop.at('main')]);
});

test('a checkout that is not clean is left as it is', async () => {
  const shop = await morningShop();
  await shop.handOver();
  const [main, file] = [shop.at('main'), join(shop.repo, 'VP-1.txt')];

  shop.write(join(shop.repo, 'README.md'), 'Edited.\n');
  expect(await shop.accept()).toMatchObject(refusal(/uncommitted changes/));
  shop.g('checkout', 'README.md');
  shop.write(file, 'mine\n');
  expect(await shop.accept()).toMatchObject(refusal(/would be overwritten.*VP-1.txt/));
  shop.write(join(shop.repo, '.git/info/exclude'), 'VP-1.txt\n');
  expect(await shop.accept()).toMatchObject(refusal(/would be overwritten/));
  expect(readFileSync(file, 'utf8')).toBe('mine\n');
  rmSync(file);
  shop.g('bisect', 'start');
  shop.g('checkout', '-q', '--detach');
  expect(await shop.accept()).toMatchObject(refusal(/middle of a bisect/));
  shop.g('bisect', 'reset');
  shop.g('-c', 'sequence.editor=sed -i s/^pick/edit/', 'rebase', '-i', '--root');
  expect(await shop.accept()).toMatchObject(refusal(/middle of a rebase/));
  shop.g('rebase', '--abort');
  expect([shop.at('main'), await shop.column()]).toEqual([main, 'review']);

  shop.write(join(shop.repo, 'notes.txt'), 'untracked\n');
  shop.g('config', 'branch.main.mergeOptions', '--squash');
  expect(await shop.accept()).toMatchObject({ code: 0 });
  expect(shop.g('status', '--short')).toBe('?? notes.txt');
});

test('a base in a linked worktree moves with its files, and the current branch does not', async () => {
  const shop = await morningShop();
  const linked = join(shop.root, 'linked');
  shop.g('worktree', 'add', '-q', '-b', 'next', linked);
  await shop.handOver(['--base', 'next']);

  expect(await shop.accept()).toMatchObject({ code: 0, stdout: expect.stringMatching(/on next .*\(not verified\)/) });

  expect([linked, shop.repo].map((folder) => existsSync(join(folder, 'VP-1.txt')))).toEqual([true, false]);
});

test("no merge driver, filter or hook runs on the host for an agent's files", async () => {
  const lines = (first, last) => `${first}\n2\n3\n4\n5\n${last}\n`;
  const shop = await morningShop({
    files: { 'list.txt': lines(1, 6) },
    script: `echo '* merge=tool filter=tool' > .gitattributes; [ $VP_TASK_KEY = VP-1 ] || sed -i s/6/six/ list.txt; ${OWN_FILE}`,
  });
  await shop.plan();
  await shop.handOver();
  shop.commit({ 'list.txt': lines('one', 6) });
  const ran = join(shop.shared, 'ran');
  shop.write(join(shop.repo, '.git/hooks/post-merge'), `#!/bin/sh\ntouch ${ran}\n`, 0o755);
  shop.write(join(shop.repo, '.git/info/attributes'), '*.txt merge=tool\n');
  for (const key of ['merge.tool.driver', 'filter.tool.smudge', 'filter.tool.clean'])
    shop.g('config', key, `touch ${ran}`);
  shop.g('config', 'merge.renormalize', 'true');

  expect(await shop.accept(['VP-1', 'VP-2'])).toMatchObject({ code: 0 });

  expect([existsSync(ran), readFileSync(join(shop.repo, 'list.txt'), 'utf8')]).toEqual([false, lines('one', 'six')]);
});

test('Git LFS files land with their real contents', async (context) => {
  needPrograms(context, 'git-lfs');
  const shop = await morningShop({ script: `echo large > new.bin; ${COMMIT}` });
  shop.g('lfs', 'install', '--skip-repo');
  shop.commit({ '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n', 'old.bin': 'old\n' });
  await shop.handOver();

  expect(await shop.accept()).toMatchObject({ code: 0 });

  expect([readFileSync(join(shop.repo, 'new.bin'), 'utf8'), shop.g('status', '--short')]).toEqual(['large\n', '']);
});

async function midVerify(options) {
  const shop = await morningShop(options);
  const gate = shop.gate();
  await shop.handOver(['--verify', `${NOTED}; if test -e other.txt && mkdir "$SHARED/once"; then ${gate.wait}; fi`]);
  const main = shop.commit({ 'other.txt': 'other\n' });
  const accepting = shop.startAccept();
  await gate.reached();
  return { shop, gate, main, accepting };
}

test('a base that moves during verify is merged and verified again', async () => {
  const { shop, gate, accepting } = await midVerify();

  const later = shop.commit({ 'later.txt': 'later\n' });
  gate.open();

  expect(await accepting.done).toMatchObject({ code: 0 });
  expect([shop.at('main^1'), shop.verified().slice(2)]).toEqual([later, [shop.at('main')]]);
});

test('a card that is sent back during verify does not land', async () => {
  const { shop, gate, main, accepting } = await midVerify();

  await shop.cli(['board', 'rework', 'VP-1', 'Not like this.']);
  gate.open();

  expect(await accepting.done).toMatchObject(refusal(/is in planned/));
  expect(shop.at('main')).toBe(main);
});

test('Ctrl+C during verify changes nothing', async () => {
  const { shop, main, accepting } = await midVerify();

  accepting.child.kill('SIGINT');

  expect(await accepting.done).toMatchObject({ code: 130 });
  expect([shop.at('main'), await shop.column(), existsSync(shop.worktrees)]).toEqual([main, 'review', false]);
});

test.for([{ hang: true }, { hang: true, apply: true }])(
  'an accept killed after the base moved is finished by the next (%o)',
  async (fault) => {
    const shop = await morningShop({ remote: true });
    await shop.handOver();
    shop.commit({ 'other.txt': 'other\n' });
    shop.board.fail(/PATCH \/api\/board/, fault);
    const accepting = shop.startAccept();
    await shop.board.waitFor(/PATCH \/api\/board/);
    await kill(accepting);
    const main = shop.at('main');

    expect(await shop.accept()).toMatchObject({ code: 0 });

    expect([shop.at('main'), await shop.column(), shop.branches()]).toEqual([main, 'done', ['main']]);
  },
);

test('a branch that was changed, reset or deleted lands only if it is verified anew', async () => {
  const shop = await morningShop();
  await shop.handOver([]);
  shop.g('switch', '-q', 'vp-1');
  const edited = shop.commit({ 'more.txt': 'more\n' });
  shop.g('switch', '-q', 'main');

  expect(await shop.accept()).toMatchObject(refusal(/not at the commit that was handed over/));
  shop.g('branch', '-f', 'vp-1', 'main');
  expect(await shop.accept()).toMatchObject(refusal(/nothing that main lacks/));
  shop.g('branch', '-D', 'vp-1');
  expect(await shop.accept()).toMatchObject(refusal(/branch vp-1 of VP-1 is not in/));
  shop.g('branch', 'vp-1', edited);
  expect(await shop.accept(['VP-1', '--verify', NOTED])).toMatchObject({ code: 0 });
  expect([shop.verified(), shop.at('main')]).toEqual([[edited], edited]);
});

test("a branch's name from the board is only ever a name, and never enough to delete it", async () => {
  const shop = await morningShop({ remote: { revision: 'newer' } });
  shop.g('branch', 'release');
  const outputs = [];
  for (const branchName of ['--output=x', '../../HEAD', 'main~1', 'main', 'release']) {
    const key = await shop.plan();
    shop.board.call('POST', '/api/board/claim', { projectId: 'VP', assignee: 'other', task: key });
    shop.board.call('POST', `/api/board/${key}/handover`, { assignee: 'other', branchName, headSha: shop.at('main') });
    outputs.push((await shop.accept([key, '--agent', 'mine'])).stdout);
  }

  const expected = [...Array(3).fill(/git does not accept/), /also the base/, /release stays/];
  expect(outputs).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
  expect(shop.branches()).toEqual(['main', 'release']);
});

test("a base behind its remote's copy catches up, and one that has diverged keeps its own commits", async () => {
  const shop = await morningShop();
  const { theirs } = shop.addRemote();
  await shop.plan();
  await shop.handOver();
  const share = (name) => [shop.commit({ [name]: 'theirs\n' }, theirs), shop.git(theirs, 'push', '-q')];

  share('first.txt');
  expect(await shop.accept(['VP-1'])).toMatchObject({ code: 0 });
  share('second.txt');
  expect(await shop.accept(['VP-2'])).toMatchObject({ code: 0, stdout: expect.stringContaining('diverged') });

  expect(shop.filesOn('main')).toEqual(['README.md', 'VP-1.txt', 'VP-2.txt', 'first.txt']);
});

test('a card that was merged by hand is Done, though the board keeps no commit with it', async () => {
  const shop = await morningShop({ remote: true });
  await shop.handOver();
  shop.g('merge', '-q', 'vp-1');
  shop.g('branch', '-d', 'vp-1');

  expect(await shop.accept()).toMatchObject({ code: 0, stdout: expect.stringContaining('in main already') });
});

test.for([{ drop: true }, { reset: true }])(
  'a conflict is sent back once, whatever becomes of the request (%o)',
  async (fault) => {
    const shop = await morningShop({ remote: { revision: 'newer' }, script: COMMIT });
    await shop.handOver();
    shop.commit({ 'work.txt': 'mine\n' });
    shop.board.fail(/rework/, fault);

    expect(await shop.accept()).toMatchObject(refusal(/Sent VP-1 back/));

    expect((await shop.show()).history.filter(({ kind }) => kind === 'feedback')).toHaveLength(1);
  },
);

test('work that was squashed into the base is Done with no new commit, and its branch stays', async () => {
  const shop = await morningShop();
  await shop.handOver();
  const main = shop.commit({ 'VP-1.txt': 'VP-1\n' });

  expect(await shop.accept()).toMatchObject({ code: 0 });

  expect([shop.at('main'), await shop.column(), shop.branches()]).toEqual([main, 'done', ['main', 'vp-1']]);
});

test("a kept worktree with a person's edits stays, with its branch", async () => {
  const shop = await morningShop();
  await shop.handOver(['--keep-worktree']);
  const draft = shop.write(join(shop.worktrees, 'vp-1/draft.txt'), 'draft\n');

  expect(await shop.accept()).toMatchObject({ code: 0, stdout: expect.stringContaining('vp-1 stays') });

  expect([existsSync(draft), shop.branches()]).toEqual([true, ['main', 'vp-1']]);
});

test('a secret variable is not stored, and is asked for when verify needs it', async () => {
  const shop = await morningShop();
  const env = { DB_PASSWORD: 'dummy-4f9a-77c1' };
  await shop.handOver(['--verify', 'test "$DB_PASSWORD"', '-e', 'DB_PASSWORD'], { env });
  shop.commit({ 'other.txt': 'other\n' });

  expect(() => shop.run('grep', ['-rqF', env.DB_PASSWORD, shop.stateDir])).toThrow();
  expect(await shop.accept()).toMatchObject(refusal(/-e DB_PASSWORD=VALUE/));
  expect(await shop.accept(['VP-1'], { env })).toMatchObject({ code: 0 });
});

test("a repository's own verify command is not taken to the host by a flag", async () => {
  const shop = await morningShop({ files: { '.vibepod/config.yaml': 'verify: "true"\n' } });
  await shop.handOver([]);

  expect(await shop.accept(['VP-1', '--verify-on', 'host'])).toMatchObject(refusal(/with no sandbox/));
});
