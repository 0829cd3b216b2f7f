import { expect, test } from 'vitest';
import { farMachines } from '../support/far-machines.js';

test("a worker with no checkout clones an allowed remote, uses its settings, and pushes the card's branch", async (context) => {
  const { board, url, worker, there } = await farMachines(context, {
    '.vibepod/config.yaml': 'verify: cat work.txt\n',
  });
  const one = await worker('one');
  await one.ok(['board', 'add', 'A task', '--repo', '/not/here', '--remote', url.replace(/\.git$/, '/')]);
  expect(await one.work()).toMatchObject({ code: 0 });
  const { column, branchName, headSha } = board.card('VP-1');
  expect([column, headSha]).toEqual(['review', there('rev-parse', branchName)]);
  expect(there('rev-parse', `${branchName}^`)).toBe(there('rev-parse', 'trunk'));
  expect(board.runs('VP-1')[0].verifyOutput).toContain('one');
});
