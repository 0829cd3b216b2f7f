import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { COMMIT, workshop } from '../support/workshop.js';

describe.each([
  ['the embedded board', undefined],
  ['a board with only the core API', { revision: 'core' }],
  ['a newer board', { revision: 'newer' }],
])('on %s', (_, remote) => {
  test('a Planned card goes to Review with a verified branch and one report', async () => {
    const shop = await workshop({ remote, script: `${COMMIT}; echo "All done."` });
    await shop.plan('Write it down');
    const main = shop.g('rev-parse', 'main');

    const { code, stdout } = await shop.work(['--verify', 'cat work.txt']);

    expect(code).toBe(0);
    expect(stdout).toMatch(/^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d Claimed VP-1: Write it down$/m);
    expect(stdout).toContain('Handed VP-1 over to Review on branch vp-1');
    expect(stdout).toContain('Handed over 1 task(s), gave back 0.');
    const { card, reports } = await shop.show();
    expect(card).toMatchObject({ column: 'review', branchName: 'vp-1' });
    expect(reports).toMatchObject([
      {
        outcome: 'done',
        summary: 'All done.',
        commits: [{ sha: shop.g('rev-parse', 'vp-1'), subject: 'Work on VP-1' }],
        verifyCommand: 'cat work.txt',
        verifyExitCode: 0,
        verifyOutput: 'VP-1\n',
        agent: 'mine',
      },
    ]);
    expect([shop.g('rev-parse', 'main'), shop.g('status', '--porcelain')]).toEqual([main, '']);
    expect(shop.g('worktree', 'list').split('\n')).toHaveLength(1);
    expect(existsSync(shop.worktrees)).toBe(false);
    const { workers } = JSON.parse(await shop.cli(['board', 'workers', '--json']));
    expect(workers.filter(({ status }) => status !== 'offline')).toEqual([]);
  });
});

test('the prompt arrives on stdin, with the title, details and criteria as they were typed', async () => {
  const shop = await workshop({ script: `cat > "$SHARED/prompt"; echo "$VP_RUN_ID" > "$SHARED/run"; ${COMMIT}` });
  const details = `$(touch /tmp/x) \`id\` "é"\n${'x'.repeat(300_000)}`;
  await shop.plan('Say $HOME', '--details-file', shop.write('details', details), '--accept', 'Has a header row');

  await shop.work();

  const prompt = readFileSync(join(shop.shared, 'prompt'), 'utf8');
  for (const part of ['VP-1: Say $HOME', details, '- Has a header row', 'branch vp-1']) expect(prompt).toContain(part);
  const [run] = await shop.json(['task', 'list']);
  expect(readFileSync(join(shop.shared, 'run'), 'utf8').trim()).toBe(run.id);
});

test('what the agent leaves uncommitted is committed under the title, and without verify the report says so', async () => {
  const shop = await workshop({ script: 'echo new > new.txt; rm README.md' });
  await shop.plan('Tidy up');

  await shop.work();

  expect(shop.g('show', '--name-status', '--format=%s %an', 'vp-1')).toBe('Tidy up Test\n\nD\tREADME.md\nA\tnew.txt');
  expect((await shop.show()).reports[0].summary).toContain('not verified');
});

test('cards are worked in order, and a card waits for its dependency to be done', async () => {
  const shop = await workshop();
  await shop.plan('First');
  await shop.plan('Needs the first', '--depends-on', 'VP-1');
  await shop.plan('Third');

  await shop.work();
  expect(shop.starts()).toEqual(['VP-1', 'VP-3']);

  await shop.cli(['board', 'move', 'VP-1', 'done']);
  await shop.work();
  expect(shop.starts()).toEqual(['VP-1', 'VP-3', 'VP-2']);
});

test('--label, --min-readiness, --task, --once and --max choose the cards', async () => {
  const shop = await workshop({ remote: true });
  const fields = [{}, { labels: ['add'] }, { labels: ['add', 'b'] }, { readiness: 8 }, {}, {}, {}, {}];
  for (const more of fields) shop.board.plan({ ...more, repositoryLocalPath: shop.repo });

  await shop.work(['--label', 'add', '--label', 'B']);
  await shop.work(['--min-readiness', '7']);
  await shop.work(['--task', 'vp-7']);
  await shop.work(['--once']);
  await shop.work(['--max', '2']);

  expect(shop.starts()).toEqual(['VP-3', 'VP-4', 'VP-7', 'VP-1', 'VP-2', 'VP-5']);
});

test('the branch is named for the GitHub issue, or by the template, and starts from the base', async () => {
  const shop = await workshop();
  shop.g('branch', 'develop');
  shop.g('commit', '-qm', 'Only on main', '--allow-empty');
  await shop.plan('From an issue', '--issue', 'https://github.com/o/r/issues/201');
  await shop.plan('From a template');

  await shop.work(['--once']);
  await shop.work(['--branch-template', '{project}/{number:03d}', '--base', 'develop']);

  expect(shop.g('rev-parse', 'issue-201~1')).toBe(shop.g('rev-parse', 'main'));
  expect(shop.g('rev-parse', 'vp/002~1')).toBe(shop.g('rev-parse', 'develop'));
});

test('two cards for the same issue number of different repositories do not share a branch', async () => {
  const shop = await workshop();
  for (const name of ['one', 'two']) await shop.plan(name, '--issue', `https://github.com/o/${name}/issues/7`);

  await shop.work();

  expect([shop.g('show', 'issue-7:work.txt'), shop.g('show', 'vp-2:work.txt')]).toEqual(['VP-1', 'VP-2']);
});

test('--keep-worktree leaves a clean worktree in --worktree-dir', async () => {
  const shop = await workshop();
  await shop.plan();

  await shop.work(['--keep-worktree', '--worktree-dir', '~/trees']);

  expect(shop.git(join(shop.home, 'trees/vp-1'), 'status', '--porcelain', '--branch')).toBe('## vp-1');
});

test('--json prints one event a line, with the steps in order', async () => {
  const shop = await workshop();
  await shop.plan('Two\u009b lines');

  const { stdout } = await shop.work(['--json', '--verify', 'true']);

  const events = stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(events.flatMap(({ step }) => step ?? [])).toEqual([
    'preparing_workspace',
    'agent_running',
    'verifying',
    'handing_over',
  ]);
  expect(events.find(({ type }) => type === 'ended')).toMatchObject({ task: 'VP-1', disposition: 'handed-over' });
  expect(events.at(-1)).toMatchObject({ type: 'summary', handedOver: 1, gaveBack: 0 });
  expect(stdout).not.toContain('\u009b');
});

test.each([undefined, true])('--dry-run says what would happen and changes nothing (remote: %s)', async (remote) => {
  const shop = await workshop({ remote });
  await shop.plan('Look first');

  const { stdout, code } = await shop.work(['--dry-run', '--verify', 'make check']);

  expect(code).toBe(0);
  for (const part of ['Would claim VP-1: Look first', 'vp-1, from main', 'bubblewrap', 'make check'])
    expect(stdout).toContain(part);
  expect((await shop.show()).history).toEqual([]);
  expect(shop.g('branch', '--list', 'vp-1')).toBe('');
  expect(shop.board?.requests.filter(({ method }) => method !== 'GET') ?? []).toEqual([]);
});

test("the repository's own config supplies verify, read from the checkout and not from the agent's copy", async () => {
  const shop = await workshop({
    files: { '.vibepod/config.yaml': 'verify: test -f required\n' },
    script: `echo "verify: 'true'" > .vibepod/config.yaml`,
  });
  await shop.plan();

  await shop.work(['--max', '2']);

  expect((await shop.show()).reports).toMatchObject([{ verifyExitCode: 1 }, { verifyExitCode: 1 }]);
});

test('escape sequences from a card or an agent never reach the terminal, a transcript or a report', async () => {
  const shop = await workshop({ script: String.raw`printf '\033]0;title\007\033[31mred\033[0m\r\n'; exit 1` });
  await shop.plan('Evil \u001b[2Jtitle');

  const { output } = await shop.work(['--once']);

  const everything = output + (await shop.cli(['task', 'logs', 'VP-1'])) + (await shop.show()).reports[0].summary;
  expect(everything).toContain('red');
  expect(everything).not.toMatch(/[^\P{Cc}\n]/u);
});
