import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { farMachines } from '../support/far-machines.js';

test('a card goes back and forth between machines on one branch, past what a failed attempt left', async (context) => {
  const { board, url, worker, there } = await farMachines(context);
  const [one, two] = [await worker('one'), await worker('two')];
  board.plan({ repositoryRemoteUrl: url });
  await one.work('-e', 'AFTER=exit 1');
  expect(board.card('VP-1').attempts).toBe(1);
  const outputs = [];
  for (const machine of [two, one, two]) {
    if (outputs.length > 0) await machine.ok(['board', 'rework', 'VP-1', 'More']);
    outputs.push((await machine.work()).output);
    expect(board.card('VP-1').column, outputs.at(-1)).toBe('review');
  }
  expect(there('show', `${board.card('VP-1').branchName}:work.txt`)).toBe('two\none\ntwo');
  expect(outputs[1]).toContain('kept as refs/vp/superseded/');
});

test("the next card starts from, and is verified by, the remote's default branch as it is now", async (context) => {
  const { board, url, worker, there, hub, checkout } = await farMachines(context);
  const one = await worker('one');
  for (const _ of [1, 2]) board.plan({ repositoryRemoteUrl: url });
  await one.work();
  hub.write(join(checkout, '.vibepod/config.yaml'), 'verify: echo newer\n');
  hub.git(checkout, 'add', '-A');
  hub.git(checkout, 'commit', '-qm', 'Verify');
  hub.git(checkout, 'push', '-q', url, 'trunk:next');
  there('symbolic-ref', 'HEAD', 'refs/heads/next');
  await one.work();
  expect(there('rev-parse', `${board.card('VP-2').branchName}^`)).toBe(there('rev-parse', 'next'));
  expect(board.runs('VP-2')[0].verifyOutput).toContain('newer');
});

test('a push that the remote refuses blocks the card, and the work is kept for the next attempt', async (context) => {
  const { board, url, worker, there, hub, remote } = await farMachines(context);
  const one = await worker('one');
  const hook = hub.write(join(remote, 'hooks/pre-receive'), '#!/bin/sh\nexit 1\n', 0o755);
  there('config', 'core.hooksPath', join(remote, 'hooks'));
  board.plan({ repositoryRemoteUrl: url });
  await one.work();
  expect(board.card('VP-1')).toMatchObject({ column: 'planned', blockedReason: expect.stringContaining('not pushed') });
  rmSync(hook);
  await one.ok(['board', 'move', 'VP-1', 'planned']);
  await one.work();
  expect(there('show', `${board.card('VP-1').branchName}:work.txt`)).toBe('one\none');
});

test('a remote that goes away before the push gives the card back, with no attempt counted', async (context) => {
  const { board, url, worker, remote } = await farMachines(context);
  const one = await worker('one');
  board.plan({ repositoryRemoteUrl: url });
  const { output } = await one.work('--verify-on', 'host', '--verify', `mv ${remote} ${remote}.away`);
  expect(output).toContain('was not pushed');
  expect(board.card('VP-1')).toMatchObject({ column: 'planned', attempts: 0 });
  expect(board.card('VP-1').blockedReason).toBeFalsy();
});

test('a remote that is not on the list blocks the card, and nothing is cloned', async (context) => {
  const { board, url, worker } = await farMachines(context);
  const one = await worker('one');
  board.plan({ repositoryRemoteUrl: `${url}/../app.git` });
  await one.work();
  expect(board.card('VP-1').blockedReason).toContain('allowedRemotes');
  expect(existsSync(join(one.stateDir, 'clones'))).toBe(false);
});

test('a reviewer with no checkout judges the commit that another machine pushed', async (context) => {
  const { board, url, worker } = await farMachines(context);
  const approve = `grep -qx one work.txt && echo "$(grep -o 'VERDICT-[0-9a-f]*' | head -n 1): approve"`;
  const [one, reviewer] = [await worker('one'), await worker('two', approve)];
  board.plan({ repositoryRemoteUrl: url });
  await one.work();
  const { output } = await reviewer.work('--mode', 'review', '--name', 'reviewer');
  expect(board.reviews('VP-1').items[0]?.verdict, output).toBe('approve');
});

test('work from a clone is accepted into a checkout on the same machine, and never into the clone', async (context) => {
  const { board, url, worker } = await farMachines(context);
  const one = await worker('one');
  for (const _ of [1, 2]) board.plan({ repositoryRemoteUrl: url });
  await one.work('--verify', 'true');
  await one.work('-e', 'AFTER=git mv work.txt other.txt && git commit -qm Rename');
  const outside = await one.vp(['board', 'accept', 'VP-1']);
  expect([outside.code, outside.output]).toEqual([1, expect.stringContaining('run this in a checkout')]);

  const cwd = join(one.root, 'mine');
  one.git(one.root, 'clone', '-q', url, cwd);
  one.git(cwd, 'switch', '-qc', 'elsewhere');
  await one.ok(['config', 'allow-dir', cwd]);
  const [first, second] = ['VP-1', 'VP-2'].map((key) => board.card(key).branchName);
  expect((await one.vp(['board', 'accept', 'VP-1'], { cwd })).output).toContain('Fetch it');
  one.git(cwd, 'fetch', '-q', 'origin', `${first}:${first}`, `${second}:${second}`);
  await one.ok(['board', 'accept', 'VP-2', '--repo', cwd]);
  // The base has moved, so this one is verified again.
  await one.ok(['board', 'accept', 'VP-1'], { cwd });
  expect(one.git(cwd, 'show', 'trunk:work.txt', 'trunk:other.txt')).toBe('one\none');
  expect(['VP-1', 'VP-2'].map((key) => board.card(key).column)).toEqual(['done', 'done']);
});
