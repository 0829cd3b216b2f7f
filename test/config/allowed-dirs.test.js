import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { requireAllowed } from '../../src/cli/allow.ts';
import { allow, isAllowed } from '../../src/config/allowed-dirs.ts';
import { configFiles } from './config-files.js';

test('a directory matches exactly, through any link to it', async () => {
  const { paths, home, write } = configFiles();
  const inner = dirname(write('home/src/app/file', ''));
  symlinkSync(dirname(inner), join(home, 'link'));
  await allow(paths, '~/link/');
  expect(isAllowed(paths, dirname(inner))).toBe(true);
  expect(isAllowed(paths, join(home, 'link'))).toBe(true);
  expect(isAllowed(paths, inner)).toBe(false);
});

test('the home and the root are not allowed even when listed', () => {
  const { paths, home, write } = configFiles();
  write(join(paths.config, 'allowed_dirs.json'), `\ufeff${JSON.stringify(['/', home, '/usr'])}`);
  expect(['/', home, '/usr'].map((directory) => isAllowed(paths, directory))).toEqual([false, false, true]);
});

test('without a terminal, an unlisted directory is refused with a command that can be pasted', async () => {
  const { paths, home, write } = configFiles();
  const directory = dirname(write("home/it's mine/file", ''));
  await expect(requireAllowed(paths, directory)).rejects.toThrow(`vp config allow-dir '${home}/it'\\''s mine'`);
  await allow(paths, directory);
  await expect(requireAllowed(paths, directory)).resolves.toBeUndefined();
});
