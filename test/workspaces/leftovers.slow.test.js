import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMIT, workshop } from '../support/workshop.js';

const files = { 'README.md': 'An app.\n', 'src/main.js': 'main\n', '.gitignore': 'ignored\n' };
const CONFLICT = `
  git switch -qc side; echo side > README.md; git commit -qam Side
  git switch -q vp-1; echo mine > README.md; git commit -qam Mine; echo extra > extra.txt`;

async function afterAgent(script, options) {
  const shop = await workshop({ script, files, ...options });
  await shop.plan();
  await shop.work(['--once', ...(options?.args ?? [])]);
  const rescues = shop.g('for-each-ref', '--format=%(refname)', 'refs/vp').split('\n').filter(Boolean);
  const rescued = (text) => rescues.some((ref) => shop.g('log', '-p', '-m', '--format=', ref).includes(text));
  return { shop, rescues, rescued, ...(await shop.show()) };
}

test.for([
  [
    'a failing hook and a changed config',
    'git config core.hooksPath hooks; git config commit.gpgsign true; mkdir hooks; echo "exit 1" > hooks/pre-commit; chmod +x hooks/*',
    'hooks/pre-commit',
    'exit 1',
  ],
  ['stale locks', 'echo x > x; touch /vp/git/index.lock /vp/git/HEAD.lock /vp/git/refs/heads/vp-1.lock', 'x', 'x'],
  [
    'an edit marked assume-unchanged',
    'git update-index --assume-unchanged README.md; echo hidden > README.md',
    'README.md',
    'hidden',
  ],
  [
    'an edit marked skip-worktree',
    'git update-index --skip-worktree README.md; echo hidden > README.md',
    'README.md',
    'hidden',
  ],
  ['a file in a private exclude list', 'echo x >> /vp/git/info/exclude; echo x > x', 'x', 'x'],
  [
    'an edit of the same size and time',
    'cp -p README.md /tmp/r; echo "An App." > README.md; touch -r /tmp/r README.md',
    'README.md',
    'An App.',
  ],
  [
    'an edit hidden by git replace',
    'echo real > README.md; git commit -qam Real; real=$(git rev-parse HEAD); echo seen > README.md; git add -A; git replace $real^{tree} $(git write-tree)',
    'README.md',
    'seen',
  ],
  [
    'pipes where git expects files',
    'echo x > x; mkfifo .gitattributes src/.gitignore /vp/git/objects/info/packs',
    'x',
    'x',
  ],
  ['a new repository with no commit', 'git init -q app; echo x > app/x', 'app/x', 'x'],
  [
    'a new repository with a pipe for HEAD',
    'git init -q app; echo x > app/x; rm app/.git/HEAD; mkfifo app/.git/HEAD',
    'app/x',
    'x',
  ],
  ['a repository in a tracked folder', 'git init -q src; echo x > src/x', 'src/x', 'x'],
  [
    'odd file names',
    `printf x > "$(printf 'caf\\351 *\\nb')"; mkdir ./-r; git init -q "./-r/é [a]"; echo x > "./-r/é [a]/x"`,
    '-r/é [a]/x',
    'x',
  ],
  [
    'a branch that it merged, a tag, and a gc',
    `git switch -qc side; ${COMMIT}; git switch -q vp-1; git merge -q side; git tag v2; git gc -q`,
    'work.txt',
    'VP-1',
  ],
  [
    'an amended and squashed history',
    `${COMMIT}; ${COMMIT}; git reset -q --soft HEAD~2; git commit -qm One; git commit -q --amend -m Two`,
    'work.txt',
    'VP-1\nVP-1',
  ],
])('work reaches Review despite %s', async ([, script, file, content]) => {
  const { shop, card } = await afterAgent(script);

  expect(card).toMatchObject({ column: 'review' });
  expect(shop.g('show', `vp-1:${file}`)).toBe(content);
  expect(shop.g('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main\nrefs/heads/vp-1');
});

test.for(['', 'git add app; git commit -qm Pointer'])(
  'a nested repository becomes files, and its history is rescued (%s)',
  async (then) => {
    const nested =
      'git init -q app; cd app; echo draft > x; git add x; git -c user.name=A -c user.email=a@b commit -qm x; echo final > x; cd ..';
    const { shop, card, rescued, reports } = await afterAgent(`${nested}; ${then}`);

    expect([card.column, shop.g('show', 'vp-1:app/x'), rescued('+draft')]).toEqual(['review', 'final', true]);
    expect(reports[0].summary).toContain('app was a repository of its own');
  },
);

test('ignored files, and repositories among them, are not committed', async () => {
  const { shop } = await afterAgent(`git init -q ignored; echo x > ignored/x; ${COMMIT}`);

  expect(shop.g('diff', '--name-only', 'main', 'vp-1')).toBe('work.txt');
});

test("ignored files that are no tool's output are named in the report, and get a rescue ref", async () => {
  const script = `mkdir -p src/ignored node_modules; echo lost > src/ignored/u.sh; echo dep > node_modules/x; ${COMMIT}`;
  const { shop, rescues, reports } = await afterAgent(script, {
    files: { ...files, '.gitignore': 'ignored\nnode_modules\n' },
  });

  expect(reports[0].summary).toContain('not on the branch: src/ignored/u.sh');
  expect(rescues.map((ref) => shop.g('ls-tree', '-r', '--name-only', ref))).toEqual(['src/ignored/u.sh']);
});

test("a file that git would merely renormalise is not the agent's work", async () => {
  const shop = await workshop({ script: 'touch old.txt; echo "I could not do it"', files: { 'old.txt': 'a\r\n' } });
  shop.write(join(shop.repo, '.gitattributes'), '*.txt text\n');
  shop.g('add', '.gitattributes');
  shop.g('commit', '-qm', 'Attributes');
  await shop.plan();

  await shop.work(['--once']);

  expect((await shop.show()).reports).toMatchObject([{ outcome: 'failed', commits: [] }]);
});

test.for(['merge', 'merge --squash'])(
  "a person's unfinished `git %s` in a kept worktree blocks the card, untouched",
  async (command) => {
    const { shop } = await afterAgent('echo mine > README.md; exit 1');
    const tree = join(shop.worktrees, 'vp-1');
    shop.write(join(shop.repo, 'README.md'), 'theirs\n');
    shop.g('commit', '-qam', 'Theirs');
    expect(() => shop.git(tree, ...command.split(' '), 'main')).toThrow();

    await shop.work();

    expect((await shop.show()).card.blockedReason).toContain('in the middle of');
    expect(shop.git(tree, 'status', '--porcelain')).toBe('UU README.md');
  },
);

test('as an ordinary user, closed folders and files are saved and cleaned up', async () => {
  const closed =
    'mkdir -p a/deep b ignored/c; echo x | tee a/deep/x b/x x ignored/c/x > src/main.js; chmod 444 a ignored/c src; chmod 0 b x /vp/git/objects /vp/git .';
  const { shop, card } = await afterAgent(closed, { ordinaryUser: true });

  expect(card.column).toBe('review');
  expect(shop.g('diff', '--name-only', 'main', 'vp-1')).toBe('a/deep/x\nb/x\nsrc/main.js\nx');
  expect(statSync(join(shop.repo, '.git/refs/heads/vp-1')).uid).toBe(shop.uid);
  expect(existsSync(shop.worktrees)).toBe(false);
});

test('a clean-up that fails does not undo the hand-over', async () => {
  const shop = await workshop({ ordinaryUser: true });
  const gate = shop.gate();
  shop.setScript(`${COMMIT}; ${gate.wait}`);
  await shop.plan();
  const worker = shop.startWork();
  await gate.reached();

  shop.run('chmod', ['555', shop.worktrees]);
  gate.open();

  expect(await worker.done).toMatchObject({ code: 0, stdout: expect.stringContaining('Could not tidy') });
  expect(await shop.show()).toMatchObject({ card: { column: 'review' }, reports: [{ outcome: 'done' }] });
});

test.for([
  ['a stash', `${COMMIT}; echo first > README.md; git stash -q; echo extra > extra.txt; git stash -qu`, 'stash'],
  ['a detached HEAD', `git switch -q --detach; ${COMMIT}; echo extra > extra.txt`, 'left its branch'],
  ['another branch checked out', `git switch -qc mine; ${COMMIT}; echo extra > extra.txt`, 'left its branch'],
  ['an orphan branch', 'git checkout -q --orphan new; echo extra > extra.txt', 'left its branch'],
  [
    'work on a stray branch',
    `git switch -qc stray; echo extra > extra.txt; ${COMMIT}; git switch -q vp-1; ${COMMIT}; git pack-refs --all`,
    'left work on stray',
  ],
  ['an unfinished merge', `${CONFLICT}; git merge side`, 'unfinished merge'],
  ['an unfinished rebase', `${CONFLICT}; git rebase side`, 'unfinished rebase'],
  ['an unfinished cherry-pick', `${CONFLICT}; git cherry-pick side`, 'unfinished cherry-pick'],
  ['a conflicted squash', `${CONFLICT}; git merge --squash side; git branch -D side`, 'unresolved conflicts'],
  ['a second worktree', 'git worktree add -q --detach inner; echo extra > inner/extra.txt', 'second worktree'],
])(
  'an agent that leaves %s is blocked with its work rescued, and the retry starts clean',
  async ([, script, words]) => {
    const { shop, card, rescued } = await afterAgent(`${script}; exit 0`);

    expect(card).toMatchObject({ attempts: 0, blockedReason: expect.stringContaining(words) });
    expect(card.blockedReason).toContain('refs/vp/rescue/vp-1/');
    expect(rescued('+extra')).toBe(true);
    expect(shop.git(join(shop.worktrees, 'vp-1'), 'status', '--porcelain')).toBe('');
    expect(shop.g('log', '-p', 'vp-1')).not.toContain('<<<<<<<');
  },
);

test.for([
  ['removes its git directory', 'rm -rf /vp/git/*'],
  ['makes HEAD a pipe', 'rm /vp/git/HEAD; mkfifo /vp/git/HEAD'],
])('when the agent %s, its files are still saved', async ([, damage]) => {
  const { shop, card } = await afterAgent(`${COMMIT}; ${damage}`);

  expect(shop.g('show', 'vp-1:work.txt')).toBe('VP-1');
  expect(existsSync(card.blockedReason.match(/kept in (\S+\/git)/)[1])).toBe(true);
});

test('files that git cannot commit stay in the worktree, and the card is blocked', async () => {
  const { shop, card } = await afterAgent('mkdir .GIT; echo precious > .GIT/x');

  expect(card.blockedReason).toContain('could not be committed');
  expect(readFileSync(join(shop.worktrees, 'vp-1/.GIT/x'), 'utf8')).toBe('precious\n');
});

test('a pointer to a commit that nobody has does not reach Review', async () => {
  const { card } = await afterAgent(
    `mkdir lib; git update-index --add --cacheinfo 160000,${'1'.repeat(40)},lib; git commit -qm Pointer`,
  );

  expect(card.blockedReason).toContain('made lib point at a commit that no repository has');
});

test("an earlier attempt's commits get a rescue ref when a retry rewrites them", async () => {
  const { shop } = await afterAgent('echo first > first.txt; exit 1');
  shop.setScript(`git reset -q --hard main; ${COMMIT}`);

  await shop.work();

  const [rescue] = (await shop.show()).reports[0].summary.match(/refs\/vp\/\S+/);
  expect([shop.g('show', `${rescue}:first.txt`), shop.g('diff', '--name-only', 'main', 'vp-1')]).toEqual([
    'first',
    'work.txt',
  ]);
});

test('a large change arrives as one pack, with no .keep left', async () => {
  const { shop } = await afterAgent('for i in $(seq 150); do echo $i > file$i; done');

  expect(shop.run('ls', [join(shop.repo, '.git/objects/pack')])).toMatch(
    /^pack-\w+\.idx\npack-\w+\.pack(\npack-\w+\.rev)?$/,
  );
  expect(shop.g('show', 'vp-1:file150')).toBe('150');
});
