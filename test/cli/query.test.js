import { expect, test } from 'vitest';
import { scratch, VP } from '../support/scratch.js';

const counting = (last) => `with recursive n(i) as (select 1 union all select i + 1 from n where i < ${last})`;

test('a query comes in pages, and its next command gives the next', async () => {
  const machine = scratch();
  const sql = `${counting(3)} select i, 'it''s' as i from n -- a comment;`;
  const first = await machine.json(['query', '--sql-file', '-', '--limit', '2'], { input: sql });
  expect(first.rows).toEqual([1, 2].map((i) => ({ i, 'i:2': "it's" })));
  const script = `vp() { node "$0" "$@"; }; ${first.pagination.nextCommand}`;
  const second = JSON.parse(machine.run('sh', ['-c', script, VP]));
  expect(second.rows).toEqual([{ i: 3, 'i:2': "it's" }]);
  expect(second.pagination).toEqual({ page: 2, limit: 2, hasMore: false, nextPage: null, nextCommand: null });
});

test('a query can neither write nor read a secret', async () => {
  const machine = scratch();
  const refusals = await Promise.all(
    ['delete from runs', 'select * from tokens'].map((sql) => machine.vp(['query', '--sql', sql])),
  );
  expect(refusals).toMatchObject([
    { code: 1, stderr: expect.stringContaining('only reads') },
    { code: 1, stderr: expect.stringContaining('tokens.hash is secret') },
  ]);
});
