import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMIT, workshop } from '../support/workshop.js';

test('a shell on the base has setup and copies, no login and no token, and saves nothing', async () => {
  const shop = await workshop({ remote: true, config: { setup: 'echo installed > deps', copy: ['.env'] } });
  shop.write(join(shop.repo, '.env'), 'copied\n');
  const script = `cat deps .env ${shop.configDir}/config.yaml; env; ${COMMIT}; exit 5`;

  const { code, stdout } = await shop.vp(
    ['shell', '-a', 'mine', '-e', 'ANTHROPIC_API_KEY=the-key', '--', 'sh', '-c', script],
    {
      cwd: shop.repo,
      env: { VP_BOARD_TOKEN: shop.board.token },
    },
  );

  expect(stdout).toMatch(/^installed\ncopied\n[\s\S]*IS_SANDBOX=1/);
  expect(stdout).not.toMatch(new RegExp(`the-key|${shop.board.token}`));
  expect([code, shop.g('log', '--all', '--format=%s'), existsSync(shop.worktrees)]).toEqual([5, 'Start', false]);
});

test("a card's shell is refused under its agent, and later saves commits and leftovers to its branch", async () => {
  const shop = await workshop({ config: { setup: 'touch deps' } });
  const gate = shop.gate();
  shop.setScript(`${COMMIT}; ${gate.wait}`);
  const shell = (script) => shop.vp(['shell', 'vp-1', '-a', 'mine', '--', 'sh', '-c', script], { cwd: shop.home });
  await shop.plan();
  const worker = shop.startWork();
  await gate.reached();
  expect(await shell('true')).toMatchObject({ code: 1, stderr: expect.stringContaining('VP-1 is in use') });
  gate.open();
  await worker.done;

  const { stderr } = await shell(`test -e deps && ${COMMIT}; touch left`);

  expect(stderr).toContain('That is not the commit that VP-1 was handed over with');
  expect(shop.g('show', 'vp-1:work.txt')).toBe('VP-1\nVP-1');
  expect(shop.g('diff', '--name-only', 'main', 'vp-1')).toBe('left\nwork.txt');
  expect(existsSync(shop.worktrees)).toBe(false);
});
