import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMIT, workshop } from '../support/workshop.js';

const RESULT = (error, text) => `echo '{"type":"result","subtype":"success","is_error":${error},"result":"${text}"}'`;

test('a failed verify gives the card back with its output, and the retry continues on the branch', async () => {
  const shop = await workshop();
  await shop.plan();
  const verify = ['--repair', '0', '--verify', 'echo "$(wc -l < work.txt) lines"; test "$(wc -l < work.txt)" = 2'];

  const first = await shop.work(['--once', ...verify]);

  expect(first.code).toBe(0);
  expect(first.stdout).toContain('Gave VP-1 back to Planned');
  const { card, reports } = await shop.show();
  expect(card).toMatchObject({ column: 'planned', attempts: 1 });
  expect(reports).toMatchObject([{ outcome: 'failed', verifyExitCode: 1, verifyOutput: '1 lines\n', commits: [{}] }]);
  expect(shop.git(join(shop.worktrees, 'vp-1'), 'status', '--porcelain')).toBe('');

  await shop.work(verify);
  expect((await shop.show()).reports[0]).toMatchObject({ outcome: 'done', commits: [{}, {}] });
  expect(existsSync(shop.worktrees)).toBe(false);
});

test('--max-attempts and --on-fail blocked decide when a failing card is blocked', async () => {
  const shop = await workshop({ script: 'echo "No luck with $VP_TASK_KEY: $(cat)"; exit 4' });
  await shop.plan('First', '--details', 'One thing');
  await shop.work(['--max-attempts', '2']);
  expect((await shop.show()).card).toMatchObject({ attempts: 2, blockedReason: expect.stringContaining('code 4') });

  shop.setScript('exit 5');
  await shop.plan('Second');
  await shop.work(['--on-fail', 'blocked']);
  expect((await shop.show('VP-2')).card).toMatchObject({
    attempts: 0,
    blockedReason: expect.stringContaining('code 5'),
  });
});

test("an agent that exits 0 with no change does not reach Review, and the card shows the agent's words", async () => {
  const shop = await workshop({ script: 'echo "Nothing needed doing."' });
  await shop.plan();

  await shop.work(['--once']);

  const { card, history } = await shop.show();
  expect(card).toMatchObject({ column: 'planned', attempts: 1 });
  expect(history[0].message).toContain('no commits. It said: Nothing needed doing.');
});

test('an agent that edits, reports an error and exits 0 does not reach Review, and keeps its edit', async () => {
  const shop = await workshop();
  const script = shop.write('agent/claude.sh', `echo half > half.txt; ${RESULT(true, 'I could not finish.')}`);
  shop.configure({
    agents: { claude: { command: ['sh', script], mounts: [`${script}:ro`], env: { ANTHROPIC_API_KEY: 'dummy' } } },
  });
  await shop.plan();

  await shop.work(['--agent', 'claude', '--once']);

  const { card, history } = await shop.show();
  expect(card).toMatchObject({ column: 'planned', attempts: 1 });
  expect(history[0].message).toContain('I could not finish.');
  expect(shop.g('show', 'vp-1:half.txt')).toBe('half');
});

test('an agent or a verify command that kills itself fails with the name of the signal', async () => {
  const shop = await workshop({ script: 'echo half > half.txt; kill -KILL $$' });
  await shop.plan();
  await shop.work(['--once']);
  expect((await shop.show()).reports[0].failureReason).toContain('killed by SIGKILL');
  expect(shop.g('show', 'vp-1:half.txt')).toBe('half');

  shop.setScript(COMMIT);
  await shop.work(['--once', '--verify', 'echo broken >> README.md; kill -SEGV $$']);
  expect((await shop.show()).reports[0].failureReason).toContain('killed by SIGSEGV');
  expect(shop.g('show', 'vp-1:README.md')).toBe('An app.');
  expect(shop.git(join(shop.worktrees, 'vp-1'), 'status', '--porcelain')).toBe('');
});

test('at the time limit the edit is saved despite a stale index.lock, and the retry runs', async () => {
  const lock = 'touch "$(git rev-parse --git-dir)/index.lock"';
  const shop = await workshop({ script: `echo edit > edit.txt; ${lock}; trap 'exit 0' TERM; sleep 600 & wait` });
  await shop.plan();

  await shop.work(['--once', '--timeout', '3s']);

  expect((await shop.show()).reports).toMatchObject([{ outcome: 'timed_out', commits: [{}] }]);
  expect(shop.g('show', 'vp-1:edit.txt')).toBe('edit');
  shop.setScript(COMMIT);
  await shop.work(['--timeout', 'none']);
  expect((await shop.show()).card.column).toBe('review');
});

test('files that verify changes are committed and verified once more; files that it creates are not', async () => {
  const shop = await workshop();
  await shop.plan();

  await shop.work([
    '--verify',
    'git rev-parse HEAD >> "$SHARED/verified"; echo formatted > work.txt; touch coverage.xml',
  ]);

  expect(shop.g('show', 'vp-1:work.txt')).toBe('formatted');
  expect(shop.g('ls-tree', '--name-only', 'vp-1')).toBe('README.md\nwork.txt');
  expect(shop.read('verified')).toBe(`${shop.g('rev-parse', 'vp-1~1', 'vp-1')}\n`);
  expect((await shop.show()).card).toMatchObject({ column: 'review', headSha: shop.g('rev-parse', 'vp-1') });
});

test('a card fails when verify passes only before its own changes', async () => {
  const shop = await workshop();
  await shop.plan();

  await shop.work(['--once', '--verify', 'grep -q VP-1 work.txt && echo wrecked > work.txt']);

  expect((await shop.show()).card).toMatchObject({ column: 'planned', attempts: 1 });
});

test('a verify command that changes a file every time hands over the commit that it last passed on', async () => {
  const shop = await workshop();
  await shop.plan();

  await shop.work(['--verify', 'git rev-parse HEAD > "$SHARED/verified"; echo stamp >> work.txt']);

  expect(shop.read('verified')).toBe(`${shop.g('rev-parse', 'vp-1')}\n`);
  expect((await shop.show()).card.column).toBe('review');
});

test('--verify-on host runs outside the sandbox, still without the board token', async () => {
  const shop = await workshop({ remote: true });
  const outside = shop.write('home/outside', 'seen\n');
  await shop.plan();

  const env = { VP_BOARD_TOKEN: shop.board.token, HEADER: `Bearer ${shop.board.token}` };
  await shop.work(
    ['--verify-on', 'host', '--verify', `cat ${outside} && git log -1 --format=%s && env > "$SHARED/env"`],
    { env },
  );

  expect((await shop.show()).reports[0]).toMatchObject({ outcome: 'done', verifyOutput: 'seen\nWork on VP-1\n' });
  expect(shop.read('env')).not.toContain(shop.board.token);
});

test('--existing refuse blocks a card whose branch exists, and continue builds on it', async () => {
  const shop = await workshop();
  shop.g('branch', 'vp-1', shop.g('commit-tree', '-p', 'main', '-m', 'Earlier', 'main^{tree}'));
  await shop.plan();

  await shop.work(['--existing', 'refuse']);
  expect((await shop.show()).card.blockedReason).toContain('vp-1 exists already');
  expect(shop.starts()).toEqual([]);

  await shop.cli(['board', 'move', 'VP-1', 'planned']);
  await shop.work();
  expect(shop.g('log', '--format=%s', 'main..vp-1')).toBe('Work on VP-1\nEarlier');
});

test('a branch checked out anywhere else is never taken over, even inside the worktree folder', async () => {
  const shop = await workshop();
  const theirs = join(shop.worktrees, 'vp-2');
  shop.g('worktree', 'add', '-q', '-b', 'vp-2', theirs);
  shop.write(join(theirs, 'draft'), 'mine');
  shop.g('switch', '-qc', 'vp-1');
  await shop.plan();
  await shop.plan();

  await shop.work(['--base', 'main']);

  expect((await shop.show('VP-1')).card.blockedReason).toContain(`checked out in ${shop.repo}`);
  expect((await shop.show('VP-2')).card.blockedReason).toContain(`checked out in ${theirs}`);
  expect(shop.git(theirs, 'status', '--porcelain')).toBe('?? draft');
  expect(shop.starts()).toEqual([]);
});

test('a card that names a repository off the allowed list, or none, is blocked and the worker goes on', async () => {
  const shop = await workshop({ remote: true });
  const other = shop.repository('other');
  shop.board.plan({ repositoryLocalPath: other });
  shop.board.plan({});
  await shop.plan();

  expect((await shop.work()).code).toBe(0);

  expect(shop.board.card('VP-1').blockedReason).toContain(`vp config allow-dir ${other}`);
  expect(shop.board.card('VP-2').blockedReason).toContain('--repo');
  expect(shop.board.card('VP-3').column).toBe('review');
  expect(shop.git(other, 'branch', '--list', 'vp-*')).toBe('');
});

test.for([
  ['a verify script that is not executable', ['--verify', './README.md'], undefined],
  ['a verify script that is not committed', ['--verify', 'sh check.sh'], undefined],
  ["an agent's script that is not mounted", [], { agents: { mine: { mounts: [] } } }],
])("%s is the machine's fault, and costs no attempt", async ([, args, config]) => {
  const shop = await workshop({ remote: true, config });
  await shop.plan();

  expect((await shop.work(args)).code).toBe(1);

  expect(await shop.show()).toMatchObject({ card: { column: 'planned', attempts: 0 }, reports: [{}] });
});

test.for([
  [`${COMMIT}; git revert --no-edit HEAD`, 'its commits change no file'],
  ['echo more >> README.md; git commit -qa --amend -m Rewritten', '1 commit behind main'],
])('the report warns of odd commits: %s', async ([script, warning]) => {
  const shop = await workshop({ remote: true, script });
  await shop.plan();

  await shop.work();

  expect((await shop.show()).reports[0].summary).toContain(warning);
});
