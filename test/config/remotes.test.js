import { expect, test } from 'vitest';
import { normalRemote, readRemote } from '../../src/config/remotes.ts';

test('an option, a remote helper, a password or a relative path is not a remote', () => {
  const texts = [
    '--upload-pack=x',
    '-o:x',
    'ext::sh',
    'ssh://-o/x',
    'host:-x',
    'x://h/a',
    'https://u:p@h/a',
    '../a',
    'h:a\nb',
  ];
  expect(texts.filter(readRemote)).toEqual([]);
});

test('spellings of one address are equal, and near misses are not', () => {
  const url = 'https://git.example/acme/app';
  const same = [`${url}.git`, `${url}/`, ` ${url}.git/ `, 'HTTPS://Git.Example/acme/app'];
  const other = [
    `${url}2`,
    `${url}/../x`,
    url.replace('https', 'http'),
    url.replace('app', 'App'),
    'git@git.example:acme/app',
  ];
  expect([...same, ...other].filter((text) => normalRemote(text) === url)).toEqual(same);
  expect(other.filter(readRemote)).toEqual(other);
});
