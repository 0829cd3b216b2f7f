import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT_ROOT } from '../support/scratch.js';

const LAYERS =
  'cli host web server worker triggers runs workspaces board agents sandbox git config store text errors.ts'.split(' ');

const source = join(PROJECT_ROOT, 'src');
const files = readdirSync(source, { recursive: true }).filter((file) => /(?<!\.d)\.tsx?$/.test(file));
const imports = files.flatMap((file) =>
  [...readFileSync(join(source, file), 'utf8').matchAll(/\b(?:from |import |import\()'([^'\n]+)'/g)].map(
    ([, target]) => ({ file, target }),
  ),
);
const depthOf = (file) => LAYERS.indexOf(file.split('/')[0]);

test('every source file belongs to a layer', () => {
  expect(files.filter((file) => depthOf(file) < 0)).toEqual([]);
});

test('imports point down the layers', () => {
  const internal = imports.filter(({ target }) => target.startsWith('.') && !target.endsWith('/package.json'));
  expect(internal).toContainEqual({ file: 'cli/main.ts', target: '../errors.ts' });
  expect(internal.filter(({ file, target }) => depthOf(join(dirname(file), target)) < depthOf(file))).toEqual([]);
});

test('only the command line uses the terminal libraries', () => {
  const terminal = imports.filter(({ target }) => ['ora', 'chalk', 'commander'].includes(target));
  expect(terminal).not.toEqual([]);
  expect(terminal.filter(({ file }) => !file.startsWith('cli/'))).toEqual([]);
});
