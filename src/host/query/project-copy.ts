import { pathToFileURL } from 'node:url';
import { DatabaseSync, type DatabaseSyncInstance } from '@photostructure/sqlite';
import type { Scope } from '../../runs/scope.ts';
import { isSecret } from './guard.ts';
import { PROJECT_TABLES } from './project-tables.ts';

/**
 * A temporary database that holds one project's rows and nothing else. Views over the store would not do: SQLite may test
 * a query's conditions before a view's, and an error raised by one would tell of another project's row.
 */
export function copyOfProject(file: string, { board, project }: Scope, sql: string): DatabaseSyncInstance {
  const copy = new DatabaseSync('', { timeout: 5000 });
  copy.prepare('ATTACH ? AS store').run(`${pathToFileURL(file)}?mode=ro`);
  copy.exec('PRAGMA main.journal_mode = OFF; BEGIN; CREATE TEMP TABLE caller (board, project)');
  copy.prepare('INSERT INTO caller VALUES (?, ?)').run(board, project);
  const columnsOf = copy.prepare("SELECT name FROM pragma_table_xinfo(?, 'store')");
  for (const [table, { where, without = [] }] of Object.entries(PROJECT_TABLES)) {
    const columns = (columnsOf.all(table) as { name: string }[])
      .filter(({ name }) => !isSecret(name) && !without.includes(name))
      .map(({ name }) => `"${name}"`);
    // A query cannot read a table without spelling its name, so the others stay empty.
    const named = sql.toLowerCase().includes(table.toLowerCase());
    copy.exec(`CREATE TABLE main.${table} AS SELECT ${columns} FROM store.${table} WHERE ${named ? where : 0}`);
  }
  copy.exec('DROP TABLE caller; COMMIT; DETACH store');
  return copy;
}
