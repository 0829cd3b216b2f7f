import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';

test('a new profile is private, and is listed with the agents that saved a login in it', async () => {
  const { ok, json, write, configDir } = scratch();
  await ok(['profile', 'create', 'work']);
  expect(statSync(join(configDir, 'profiles/work')).mode & 0o777).toBe(0o700);
  write(join(configDir, 'profiles/work/agents/codex/.codex/auth.json'), '{}');
  write(join(configDir, 'agents/claude/.credentials.json'), '{}');
  expect(await json(['profile', 'list'], { env: { VP_PROFILE: 'work' } })).toEqual([
    { name: 'default', active: false, agents: ['claude'] },
    { name: 'work', active: true, agents: ['codex'] },
  ]);
});

test('without a terminal, removing a profile takes -y', async () => {
  const { vp, ok, write, configDir } = scratch();
  const login = write(join(configDir, 'profiles/work/agents/claude/oauth-token'), 'dummy');
  expect(await vp(['profile', 'remove', 'work'], { input: 'y\n' })).toMatchObject({ code: 1 });
  expect(existsSync(login)).toBe(true);
  await ok(['profile', 'remove', 'work', '-y']);
  expect(existsSync(join(configDir, 'profiles/work'))).toBe(false);
});

test.for([
  [['create', 'default'], 'already exists'],
  [['create', '../up'], 'cannot be "../up"'],
  [['remove', '..', '-y'], 'cannot be ".."'],
  [['remove', 'default', '-y'], 'cannot be removed'],
  [['remove', 'other', '-y'], 'There is no profile "other"'],
])('profile %j is refused', async ([args, message]) => {
  expect(await scratch().vp(['profile', ...args])).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
});
