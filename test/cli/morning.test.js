import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { morningShop, OWN_FILE } from '../support/morning.js';

test("diff and review show a card's own changes as text, and run none of the user's diff programs", async () => {
  const shop = await morningShop({
    script: `printf 'a\\033]0;title\\007b\\342\\200\\256c\\r\\n' > odd.txt; ${OWN_FILE}`,
  });
  await shop.handOver(['--verify', 'true']);
  shop.commit({ 'later.txt': 'later\n' });
  const ran = join(shop.shared, 'ran');
  shop.write(join(shop.repo, '.git/info/attributes'), '* diff=tool\n');
  for (const key of ['diff.external', 'diff.tool.textconv']) shop.g('config', key, `touch ${ran}`);
  shop.g('config', 'color.ui', 'always');

  const [diff, stat, review, json] = await Promise.all(
    [['diff', 'VP-1'], ['diff', 'VP-1', '--stat'], ['review'], ['review', '--json']].map((args) =>
      shop.cli(['board', ...args], { env: { FORCE_COLOR: '1' } }),
    ),
  );

  expect(diff).toContain('\n+a<U+001B>]0;title<U+0007>b<U+202E>c\r\n');
  expect(stat).toMatch(/^ VP-1.txt .*\n odd.txt .*\n 2 files changed/);
  expect(review).toMatch(
    /^VP-1 {2}A task.*vp-1 → main, which is 1 commit further on\n Verified with: true\n\n │ Done\./s,
  );
  expect(review.endsWith(diff)).toBe(true);
  expect(JSON.parse(json)).toMatchObject([
    {
      card: { key: 'VP-1' },
      report: { verifyExitCode: 0 },
      to: shop.at('vp-1'),
      diff: { text: expect.stringContaining('+VP-1') },
    },
  ]);
  expect([(diff + stat + review + json).includes('\x1b'), existsSync(ran)]).toEqual([false, false]);
});
