// The program that runs one query: a Query on stdin, a Reply on stdout. It is built on its own.
import { readFileSync } from 'node:fs';
import { DatabaseSync, type StatementSyncInstance } from '@photostructure/sqlite';
import { messageOf } from '../../errors.ts';
import { prepareRead } from './guard.ts';
import { type Cell, LONGEST_CELL, type Page, type Query, type Reply } from './page.ts';
import { copyOfProject } from './project-copy.ts';

process.stdout.write(JSON.stringify(answer(JSON.parse(readFileSync(0, 'utf8')))));

function answer(query: Query): Reply {
  const { file, sql, scope } = query;
  try {
    const database = scope
      ? copyOfProject(file, scope, sql)
      : new DatabaseSync(file, { readOnly: true, timeout: 5000 });
    return pageOf(prepareRead(database, sql), query);
  } catch (error) {
    const hint = `\nTo list the tables: vp query --sql "select name, sql from sqlite_master where type = 'table'"`;
    return { error: messageOf(error).replace(/^no such (table|column).*/s, `$&${hint}`) };
  }
}

function pageOf(statement: StatementSyncInstance, { offset, limit }: Query): Page {
  const page: Page = { columns: statement.columns().map(({ name }) => name), rows: [], hasMore: false, cutCells: 0 };

  function cellOf(value: Cell | bigint | Uint8Array): Cell {
    if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
    if (typeof value === 'number') return Number.isFinite(value) ? value : String(value);
    if (value === null) return null;
    const text =
      typeof value === 'string' ? value : `x'${Buffer.from(value.subarray(0, LONGEST_CELL)).toString('hex')}'`;
    if (text.length <= LONGEST_CELL) return text;
    page.cutCells++;
    // Through bytes, so that the start does not keep the whole text in memory.
    return `${Buffer.from(text.slice(0, LONGEST_CELL))}…`;
  }

  statement.setReadBigInts(true);
  statement.setReturnArrays(true);
  let seen = 0;
  for (const row of statement.iterate()) {
    page.hasMore = page.rows.length === limit;
    if (page.hasMore) break;
    if (seen++ >= offset) page.rows.push(row.map(cellOf));
  }
  return page;
}
