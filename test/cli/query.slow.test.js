import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';

const ENDLESS = 'with recursive n(i) as (select 1 union all select i + 1 from n)';

test('whatever is not one plain read is refused, and changes nothing', async () => {
  const machine = scratch();
  await machine.ok(['board', 'add', 'A card'], { cwd: machine.repository() });
  const copy = join(machine.root, 'copy.db');
  const refused = {
    "update tasks set title = 'x' returning id": 'only reads',
    'with t as (select 1) delete from tasks': 'only reads',
    'create temp table t as select 1': 'only reads',
    'drop table history': 'only reads',
    [`attach '${copy}' as other`]: 'only reads',
    [`vacuum into '${copy}'`]: 'only reads',
    [`vacuum into (select '${copy}')`]: 'only reads',
    'pragma query_only = off': 'only reads',
    begin: 'only reads',
    reindex: 'only reads',
    "select load_extension('x')": 'cannot call',
    "select id from tokens where hash > 'a'": 'secret',
    'select (select max(hash) from main.tokens)': 'secret',
    'select 1; delete from tasks': 'one statement',
    'select ?': 'no parameters',
    ' -- nothing\n;': 'no statement',
    'select * from nowhere': 'To list the tables',
    'selec 1': 'syntax error',
  };
  for (const [sql, why] of Object.entries(refused)) {
    const result = await machine.vp(['query', '--sql', sql]);
    expect({ sql, ...result }).toMatchObject({ sql, code: 1, stdout: '', stderr: expect.stringContaining(why) });
  }
  expect(existsSync(copy)).toBe(false);
  expect(await machine.ok(['query', '--sql', 'select title from tasks; /* ; */'])).toBe('title\nA card\n');
});

test('a query that never ends is stopped, and one with endless rows gives its page', async () => {
  const machine = scratch();
  const stopped = await machine.vp(['query', '--timeout', '1s', '--sql', `${ENDLESS} select count(*) from n`]);
  expect(stopped).toMatchObject({ code: 1, stderr: expect.stringContaining('stopped after 1s') });
  const { rows } = await machine.json(['query', '--page', '3', '--limit', '1', '--sql', `${ENDLESS} select i from n`]);
  expect(rows).toEqual([{ i: 3 }]);
});

test('cells are bounded, exact, and never drive the terminal', async () => {
  const machine = scratch();
  const sql = `select printf('%.*c', 1000000, 'x') as long, 9007199254740993 as big, x'00ff' as blob, null as none,
    9e999 as endless, char(27) || '[2Jtext' as escape_, (select sum(value) from json_each('[1, 2]')) as sum`;
  expect(await machine.json(['query', '--sql', sql])).toMatchObject({
    cutCells: 1,
    rows: [
      {
        long: `${'x'.repeat(4000)}…`,
        big: '9007199254740993',
        blob: "x'00ff'",
        none: null,
        endless: 'Infinity',
        sum: 3,
      },
    ],
  });
  const shown = await machine.vp(['query', '--sql', sql]);
  expect(shown.stdout).toMatch(/NULL +Infinity +text +3\n$/);
  expect(shown.stderr).toContain('1 cell cut short');
  expect((await machine.vp(['query', '--sql', 'select zeroblob(900000000)'])).stderr).toContain('too big');
});

test('bad flags are usage errors that say what to do', async () => {
  const machine = scratch();
  const long = machine.write('long.sql', ' '.repeat(100_001));
  for (const [args, why] of [
    [[], 'Give a statement'],
    [['--sql', 'select 1', '--sql-file', long], 'cannot be used with'],
    [['--sql-file', long], 'over 100 KB'],
    [['--sql', 'select 1', '--limit', '101'], 'from 1 to 100'],
    [['--sql', 'select 1', '--timeout', '2m'], '1m or less'],
  ]) {
    expect(await machine.vp(['query', ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(why) });
  }
});
