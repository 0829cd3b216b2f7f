import { expect, test } from 'vitest';
import { changesOf, fieldsOf } from '../../src/web/card/fields.ts';

const save = (typed) => changesOf(typed, fieldsOf({}, []), 'VP');

test('a repository that no worker could use is refused, and one can be set or cleared', () => {
  expect(() => save({ repositoryRemoteUrl: 'https://me:word@host/app.git' })).toThrow('with no password');
  expect(() => save({ repositoryLocalPath: 'src/app' })).toThrow('absolute path');
  for (const typed of [
    { repositoryLocalPath: '~/src/app', repositoryRemoteUrl: 'git@host:team/app.git' },
    { repositoryLocalPath: '', repositoryRemoteUrl: '' },
  ]) {
    expect(save(typed)).toEqual(typed);
  }
});
