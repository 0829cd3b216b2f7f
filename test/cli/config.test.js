import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';

test("show merges the repository's file from a subfolder, masks secrets, and always names ignored keys", async () => {
  const { vp, configure, repository } = scratch();
  configure({ version: 1, board: { token: 's3cret' }, agents: { claude: { env: { ANY: 's3cret' } } } });
  const cwd = join(repository('app', { '.vibepod/config.yaml': 'verify: make', 'lib/a': '' }), 'lib');
  for (const flags of [[], ['--json']]) {
    const { stdout, stderr } = await vp(['config', 'show', ...flags], { cwd });
    expect(stdout).toMatch(/verify"?: "?make/);
    expect(stdout).toMatch(/ANY"?: "\*+"/);
    expect(stdout).not.toContain('s3cret');
    expect(stderr).toMatch(/ignores: version/);
  }
});

test('what show prints is a config that means the same', async () => {
  const { ok, configure, write, configDir } = scratch();
  configure({ default_agent: 'a', agents: { a: { command: ['sh'], mounts: ['~/a:ro'] } } });
  const shown = await ok(['config', 'show']);
  write(join(configDir, 'config.yaml'), shown);
  expect(await ok(['config', 'show'])).toBe(shown);
});

test('a bad config exits 1 with one line, and path still says where it is', async () => {
  const { vp, ok, json, configure, stateDir } = scratch();
  const file = configure({ sandbx: 'none' });
  expect(await vp(['config', 'show'])).toMatchObject({
    code: 1,
    stderr: `error: ${file}, line 1: There is no setting "sandbx". Did you mean "sandbox"?\n`,
  });
  expect(await ok(['config', 'path', '--global'])).toBe(`${file}\n`);
  expect(await json(['config', 'path'])).toEqual({ global: file, project: null, state: stateDir });
});

test('allow-dir and remove-dir in a subfolder act on its repository', async () => {
  const { vp, ok, json, repository } = scratch();
  const root = repository('app', { 'lib/a': '' });
  const cwd = join(root, 'lib');
  await ok(['config', 'allow-dir'], { cwd });
  expect(await json(['config', 'list-allowed-dirs'])).toEqual([root]);
  await ok(['config', 'remove-dir'], { cwd });
  expect(await vp(['config', 'remove-dir', root])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('not on the allowed list'),
  });
});

test('a directory that is gone can still be removed', async () => {
  const { ok, write, configDir, home } = scratch();
  const file = write(join(configDir, 'allowed_dirs.json'), JSON.stringify([join(home, 'gone'), '/usr']));
  await ok(['config', 'remove-dir', '~/gone']);
  expect(JSON.parse(readFileSync(file, 'utf8'))).toEqual(['/usr']);
});

test.for([
  ['~', 'cannot be allowed'],
  ['/', 'cannot be allowed'],
  ['missing', 'is not a directory'],
])('allow-dir refuses %s', async ([directory, message]) => {
  const result = await scratch().vp(['config', 'allow-dir', directory]);
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
});

test('a broken list is named, and left as it is', async () => {
  const { vp, write, configDir, repository } = scratch();
  const file = write(join(configDir, 'allowed_dirs.json'), '["/a",');
  const result = await vp(['config', 'allow-dir', repository()]);
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(file) });
  expect(readFileSync(file, 'utf8')).toBe('["/a",');
});

test('allowing several directories at once loses none', async () => {
  const { ok, write, configDir } = scratch();
  const directories = [...'abcdefgh'].map((name) => dirname(write(`home/${name}/file`, '')));
  await Promise.all(directories.map((directory) => ok(['config', 'allow-dir', directory])));
  expect(JSON.parse(readFileSync(join(configDir, 'allowed_dirs.json'), 'utf8'))).toEqual(directories);
});
