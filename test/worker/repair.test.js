import { join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMIT, workshop } from '../support/workshop.js';

const VERIFY = ['--verify', 'test -e fixed -o ! -e work.txt || { echo "FAIL test_$(echo header)_row"; exit 1; }'];
const FIXES_WHEN_TOLD = `if grep -q test_header_row; then touch fixed; echo Mended.; else echo Built.; fi; ${COMMIT}`;

test('an agent that fixes the bug only when told the failing test succeeds in the second round', async () => {
  const shop = await workshop({ script: FIXES_WHEN_TOLD });
  await shop.plan();

  await shop.work(VERIFY);

  const { history, reports } = await shop.show();
  expect(history.map(({ kind }) => kind)).toEqual(['handed_over', 'claimed']);
  expect(reports).toMatchObject([{ outcome: 'done', verifyExitCode: 0, commits: [{}, {}] }]);
  expect(reports[0].summary).toMatch(
    /^Round 1: .*FAIL test_header_row\.\nRound 2: verify passed\.\n\nBuilt\.\n\n.*Mended\.$/,
  );
});

test('repairs end after --repair rounds and count as one attempt', async () => {
  const shop = await workshop();
  await shop.plan();

  await shop.work(['--once', '--repair', '3', ...VERIFY]);

  const { card, reports } = await shop.show();
  expect([shop.starts().length, card.attempts]).toEqual([4, 1]);
  expect(reports[0].failureReason).not.toContain('base');
});

test('the time limit covers the repairs', async () => {
  const shop = await workshop({ script: `grep -q test_header_row && exec sleep 600; ${COMMIT}` });
  await shop.plan();

  await shop.work(['--once', '--timeout', '4s', ...VERIFY]);

  expect([(await shop.show()).reports[0].outcome, shop.starts().length]).toEqual(['timed_out', 2]);
});

test.for([undefined, true])("a new attempt's prompt has the last failure (remote: %s)", async (remote) => {
  const shop = await workshop({ remote, script: FIXES_WHEN_TOLD });
  await shop.plan();

  await shop.work(['--repair', '0', ...VERIFY]);

  expect((await shop.show()).reports.map(({ outcome }) => outcome)).toEqual(['done', 'failed']);
});

test('the report says when verify also fails on the base', async () => {
  const shop = await workshop();
  await shop.plan();

  await shop.work(['--once', '--repair', '0', '--verify', 'test -e never']);

  expect((await shop.show()).reports[0].failureReason).toContain('Verify also fails on the base, main.');
});

test('a retry starts from the new base when there were no commits, and otherwise says how far behind it is', async () => {
  const shop = await workshop({ script: `[ $VP_TASK_KEY = VP-1 ] || { ${COMMIT}; }; exit 1` });
  await shop.plan();
  await shop.plan();
  await shop.work(['--max', '2']);
  for (const _ of [1, 2]) shop.g('commit', '-qm', 'Later', '--allow-empty');
  shop.setScript(COMMIT);

  await shop.work();

  expect(shop.g('rev-parse', 'vp-1~1', 'vp-2~2')).toBe(shop.g('rev-parse', 'main', 'main~2'));
  expect((await shop.show('VP-1')).reports[0].summary).not.toContain('behind');
  expect((await shop.show('VP-2')).reports[0].summary).toContain('2 commits behind main');
});

test("a card sees a dependency that was merged only on the remote, and the user's branch stays where it is", async () => {
  const shop = await workshop({ script: 'cp merged.txt work.txt' });
  const [remote, other] = [join(shop.home, 'remote.git'), join(shop.home, 'other')];
  shop.g('clone', '-q', '--bare', '.', remote);
  shop.g('remote', 'add', 'origin', remote);
  shop.g('push', '-qu', 'origin', 'main');
  shop.g('clone', '-q', remote, other);
  shop.write(join(other, 'merged.txt'), 'Merged elsewhere');
  for (const args of [
    ['add', '-A'],
    ['commit', '-qm', 'Merge'],
    ['push', '-q'],
  ])
    shop.git(other, ...args);
  await shop.plan();

  await shop.work(['--once', '--no-fetch']);
  expect((await shop.show()).card.attempts).toBe(1);
  await shop.work();
  expect([shop.g('show', 'vp-1:work.txt'), shop.g('log', '--format=%s', 'main')]).toEqual([
    'Merged elsewhere',
    'Start',
  ]);
  expect((await shop.show()).reports[0].commits).toHaveLength(1);

  shop.g('remote', 'set-url', 'origin', join(shop.home, 'gone'));
  await shop.plan();
  expect((await shop.work()).stdout).toMatch(/Could not fetch main.*Handed VP-2 over/s);
});
