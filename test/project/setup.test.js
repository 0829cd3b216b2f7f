import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratch, VP } from '../support/scratch.js';

test('vp without a build says what to run', () => {
  const { write, env } = scratch();
  write('clone/package.json', '{"type": "module"}');
  const result = spawnSync(process.execPath, [write('clone/bin/vp', readFileSync(VP))], { env, encoding: 'utf8' });
  expect(result).toMatchObject({ status: 1, stderr: expect.stringMatching(/^error: .*\/clone, run: npm ci.*\n$/) });
});
