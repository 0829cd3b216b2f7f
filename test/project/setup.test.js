import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT_ROOT, scratch, VP } from '../support/scratch.js';

test('vp without a build says what to run', () => {
  const { write, env } = scratch();
  const result = spawnSync(process.execPath, [write('clone/bin/vp', readFileSync(VP))], { env, encoding: 'utf8' });
  expect(result).toMatchObject({ status: 1, stderr: expect.stringMatching(/^error: .*\/clone, run: npm ci.*\n$/) });
});

test("the sample hands one card over and gives one back, apart from the user's settings, and leaves nothing", () => {
  const { root, env, configure } = scratch();
  configure({ sandbox: 'not valid' });
  const { status, stdout } = spawnSync(process.execPath, [join(PROJECT_ROOT, 'bin/sample.mjs')], {
    env: { ...env, TMPDIR: root, VP_PROFILE: 'missing' },
    encoding: 'utf8',
  });
  expect(stdout).toMatch(/^\S+ +Review .* Add a greeting$/m);
  expect(stdout).toMatch(/^\S+ +Planned +1 failed attempt +Add a farewell$/m);
  expect(status).toBe(0);
  expect(readdirSync(root)).toEqual(['home']);
});
