import { expect, test } from 'vitest';
import { workshop } from '../support/workshop.js';

async function expectRefusal(shop, args, code, words, options) {
  const result = await shop.work(args, options);
  expect({ args, code: result.code }).toEqual({ args, code });
  for (const word of words) expect(result.stderr).toContain(word);
  expect(result.stderr).not.toMatch(/^\s+at /m);
}

test('a bad flag is refused before any claim, with the value and the fix', async () => {
  const shop = await workshop({ remote: true });
  await shop.plan();
  const file = shop.write('file', '');

  const refusals = [
    [['--pol', '2m'], 2, ['--pol', '--poll']],
    [['--poll', 'soon'], 2, ['soon', '1h30m']],
    [['--timeout', '0'], 2, ["'0'", 'above zero']],
    [['--lease', '5s'], 2, ['5s', '30s']],
    [['--max', '1.5'], 2, ['1.5', 'whole number']],
    [['--max', '2', '--once'], 2, ['--once']],
    [['--min-readiness', '11'], 2, ['11', '1 to 10']],
    [['--on-fail', 'retry'], 2, ['retry', 'planned, blocked']],
    [['--sandbox', 'jail'], 2, ['jail', 'bubblewrap']],
    [['--name', 'a,b'], 2, ['a,b', 'comma']],
    [['--branch-template', '{title}'], 2, ['{title}', '{key}']],
    [['--branch-template', 'my work/{key}'], 2, ['my work/vp-12']],
    [['--branch-template', 'work'], 2, ['"work"', '{key}']],
    [['--board-url', 'ftp://board'], 2, ['ftp://board', 'http://']],
    [['--agent', 'clode'], 1, ['clode', 'claude']],
    [['--agent', 'claude', '--repo', file], 1, [file, 'not a git repository']],
    [['--profile', 'ghost'], 1, ['ghost', 'vp profile create']],
    [['--provider', 'ghost'], 1, ['ghost']],
    [['--base', 'mian'], 1, ['mian', '--base']],
    [['--base', 'mian', '--repo', shop.repo], 1, ['mian', '--base']],
    [['--repo', '/no/such'], 1, ['/no/such', 'does not exist']],
    [['--repo', shop.repository('other')], 1, ['vp config allow-dir']],
    [['--repo', shop.repo, '--worktree-dir', file], 1, [file, '--worktree-dir']],
  ];
  for (const [args, code, words] of refusals) await expectRefusal(shop, args, code, words);

  expect(shop.board.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
});

test('a wrong token, a token with no URL, an unknown project or a mistyped setting is refused before any claim', async () => {
  const shop = await workshop({ remote: true });
  await shop.plan();

  await expectRefusal(shop, [], 1, ['token', 'VP_BOARD_TOKEN'], { env: { VP_BOARD_TOKEN: 'vbp_wrong' } });
  const unknown = await shop.vp(['board', 'work', 'XY', '--agent', 'mine']);
  expect(unknown).toMatchObject({ code: 1, stderr: expect.stringMatching(/"XY".*VP/) });
  await expectRefusal(shop, ['--task', 'VP-9'], 1, ['VP-9']);
  shop.configure({ board: { token: shop.board.token } });
  await expectRefusal(shop, [], 1, ['VP_BOARD_URL']);
  shop.configure({ verfiy: 'make' });
  await expectRefusal(shop, [], 1, ['verfiy', 'verify', 'config.yaml']);

  expect(shop.board.history('VP-1')).toEqual([]);
});

test('a missing login is noticed before any claim', async () => {
  const shop = await workshop({ config: { agents: { claude: { command: ['true'] } } } });
  await shop.plan();

  await expectRefusal(shop, ['--agent', 'claude'], 1, ['vp login claude']);

  expect((await shop.show()).history).toEqual([]);
});

test('the worker never creates a project on the embedded board', async () => {
  const shop = await workshop();

  await expectRefusal(shop, [], 1, ['vp board add']);
  await expectRefusal(shop, [], 1, ['vp board add']);
});
