import { expect, test } from 'vitest';
import { configFiles } from './config-files.js';

const naming = (...paths) => `repositories:\n${paths.map((path) => `  ${path}: { env: { A: b } }\n`).join('')}`;

test.for([
  [['~/App'], /"~\/App" in repositories gives nothing to \S+app\./],
  [['~/app/.vibepod'], /gives nothing/],
  [['~/app', '~/app/'], /are both \S+app\. Merge the two/],
])('%j can only be a slip, and is refused', ([paths, message]) => {
  expect(configFiles().refusal(naming(...paths))).toMatch(message);
});

test.for(['~/apq', '/elsewhere/app', '~/*', '~/'])('%s may be a slip, and gets a notice', (path) => {
  const { config, notices } = configFiles().load(naming(path));
  expect([config.grants.setup.env, notices]).toEqual([{}, [expect.stringContaining('gives nothing')]]);
});

test('other repositories, near or nested, and slips beside the right entry pass in silence', () => {
  const { load, write } = configFiles();
  for (const path of ['home/app2/.git', 'home/app/lib/.git']) write(path, '');
  expect(load(naming('~/app2', '~/app/lib', '~/long-gone')).notices).toEqual([]);
  expect(load(naming('~/App', '~/app/'))).toMatchObject({
    notices: [],
    config: { grants: { agent: { env: { A: 'b' } } } },
  });
});
