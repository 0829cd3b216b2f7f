import { constants, type DatabaseSyncInstance, type StatementSyncInstance } from '@photostructure/sqlite';

const { SQLITE_OK, SQLITE_DENY, SQLITE_SELECT, SQLITE_READ, SQLITE_FUNCTION, SQLITE_RECURSIVE } = constants;

const SECRET_COLUMN = /(hash|secret|password|token)$/i;
// These show pages and index entries, whichever column they come from.
const RAW_TABLE = /^(sqlite_(dbpage|stat\d)|dbstat)$/i;
const UNSAFE_FUNCTION = /^(load_extension|fts3_tokenizer)$/i;
const ONLY_SELECT = 'vp query only reads. Use one SELECT statement.';

export function isSecret(column: string): boolean {
  return SECRET_COLUMN.test(column);
}

/** Compiles one statement that SQLite itself finds to be a plain read of nothing secret. */
export function prepareRead(database: DatabaseSyncInstance, sql: string): StatementSyncInstance {
  // Table-valued functions declare themselves at first use, which the authorizer would take for a write.
  database.exec("SELECT 1 FROM json_each('0'), json_tree('0'); PRAGMA query_only = ON");
  Object.assign(database.limits, { attach: 0, length: 32 * 2 ** 20, column: 200 });
  if (isBlank(sql)) throw new Error('The SQL holds no statement. Give one SELECT.');
  let refusal: string | undefined;
  let selects = false;
  database.setAuthorizer((action, first, second) => {
    selects ||= action === SQLITE_SELECT;
    refusal ??= objection(action, first ?? '', second ?? '');
    return refusal ? SQLITE_DENY : SQLITE_OK;
  });
  let statement: StatementSyncInstance;
  try {
    statement = database.prepare(sql);
  } catch (error) {
    throw refusal ? new Error(refusal) : error;
  }
  // VACUUM is never put to the authorizer.
  if (!selects || statement.columns().length === 0) throw new Error(ONLY_SELECT);
  // SQLite compiles the first statement and ignores the rest. This is the text that it took.
  const taken = statement.expandedSQL ?? '';
  if (!sql.startsWith(taken)) throw new Error('vp query takes no parameters. Write the values into the SQL.');
  if (!isBlank(sql.slice(taken.length))) throw new Error('vp query takes one statement. Run the others apart.');
  return statement;
}

function objection(action: number, first: string, second: string): string | undefined {
  if (action === SQLITE_SELECT || action === SQLITE_RECURSIVE) return undefined;
  if (action === SQLITE_FUNCTION) return UNSAFE_FUNCTION.test(second) ? `vp query cannot call ${second}.` : undefined;
  if (action !== SQLITE_READ) return ONLY_SELECT;
  if (RAW_TABLE.test(first)) return `vp query cannot read ${first}.`;
  return isSecret(second) ? `${first}.${second} is secret. Name the other columns that you need.` : undefined;
}

function isBlank(sql: string): boolean {
  return sql.replace(/--.*|\/\*[\s\S]*?(\*\/|$)|[\s;]+/g, '') === '';
}
