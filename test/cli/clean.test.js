import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMIT, workshop } from '../support/workshop.js';

test('vp clean removes only the worktrees whose work is provably on their branch', async () => {
  const shop = await workshop({ remote: true });
  const gate = shop.gate();
  shop.setScript(`${COMMIT}; case $VP_TASK_KEY in VP-[56]) echo draft > draft; ${gate.wait};; esac`);
  for (const _ of [1, 2, 3, 4, 5, 6]) await shop.plan();
  await shop.work(['--max', '4', '--keep-worktree']);
  const tree = (number) => join(shop.worktrees, `vp-${number}`);
  shop.write(join(tree(2), 'README.md'), 'Edited by hand');
  shop.git(tree(3), 'reset', '-q', '--soft', 'main');
  shop.run('rm', ['-rf', tree(4)]);
  shop.g('worktree', 'add', '-q', join(shop.worktrees, 'theirs'));
  const dead = shop.startWork(['--name', 'dead']);
  await gate.reached();
  dead.child.kill('SIGKILL');
  await dead.done;
  shop.startWork(['--name', 'live']);
  await gate.reached();
  const before = readdirSync(shop.worktrees);

  const preview = await shop.cli(['clean', '--dry-run']);
  expect(readdirSync(shop.worktrees)).toEqual(before);
  const done = await shop.cli(['clean']);

  expect(done).toBe(preview.replaceAll('Would remove', 'Removed'));
  expect(done).toMatch(/Kept the worktree of vp-5 .*not saved yet/);
  expect(done).toMatch(/Kept the worktree of vp-6 .*in use/);
  expect(readdirSync(shop.worktrees).filter((name) => !name.startsWith('.'))).toEqual([
    'theirs',
    'vp-2',
    'vp-3',
    'vp-5',
    'vp-6',
  ]);
  expect(shop.g('worktree', 'list')).not.toMatch(/vp-[14]/);
  expect(shop.g('show', 'vp-1:work.txt')).toBe('VP-1');
});

test("vp clean removes a dead worker's spare checkout and scratch files", async () => {
  const shop = await workshop();
  const gate = shop.gate();
  await shop.plan();
  const worker = shop.startWork(['--setup', gate.wait]);
  await gate.reached();
  worker.child.kill('SIGKILL');
  await worker.done;

  await shop.cli(['clean']);

  expect(readdirSync(join(shop.stateDir, 'fences'))).toEqual([]);
  expect(readdirSync(shop.worktrees)).toEqual(['vp-1']);
});
