import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { listSettings } from '../../src/config/outline.ts';
import { configFiles } from '../config/config-files.js';
import { PROJECT_ROOT } from '../support/scratch.js';

const example = readFileSync(join(PROJECT_ROOT, '.config-example.yaml'), 'utf8');
const uncommented = example.replace(/^# /gm, '');

test.for(listSettings().map(({ path, about }) => [path.join('.'), path, about]))(
  'the example describes and sets %s',
  ([, path, about]) => {
    const marks = `${about.repository ? ' [repository]' : ''}`;
    expect(about.description).toMatch(/\w.*\.$/);
    expect(uncommented.replaceAll(' [example]', '').replace(/^(## )? +/gm, '$1')).toContain(
      `## ${about.description}${marks}\n${path.at(-1)}:`,
    );
    const inside = (section, key) => (key === '<name>' ? Object.values(section)[0] : section[key]);
    expect(path.reduce(inside, parse(uncommented))).toBeDefined();
  },
);

test('the example loads with every line in use, and has no key that is ignored', () => {
  expect(configFiles().load(uncommented).notices).toEqual([]);
});

test('the values that the example calls defaults are the defaults', () => {
  const { load } = configFiles();
  const defaults = uncommented.replace(/^.*\[example\]\n.*\n( {6}.*\n)?/gm, '').replace(/^providers:.*/ms, '');
  expect(load(defaults).config).toEqual(load('agents:\n  mine:\n').config);
});

test('the manual lists exactly what a repository may set', () => {
  const manual = readFileSync(join(PROJECT_ROOT, 'docs/configuration.md'), 'utf8');
  const listed = /It may set only (.*?) Anything else/s.exec(manual)[1].match(/(?<=`)[\w.<>]{2,}(?=`)/g);
  const allowed = listSettings().filter(({ about }) => about.repository);
  expect(listed.sort()).toEqual(allowed.map(({ path }) => path.join('.')).sort());
});
