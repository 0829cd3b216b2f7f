import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { readCapped } from '../board/read-capped.ts';
import { findPaths } from '../config/paths.ts';
import { EXIT, messageOf, UserError } from '../errors.ts';
import { LONGEST_CELL, LONGEST_SQL, type Page } from '../host/query/page.ts';
import { runQuery } from '../host/query/query.ts';
import { callerOf } from '../runs/caller.ts';
import { shellWord } from '../sandbox/entry.ts';
import { Store } from '../store/store.ts';
import { formatDuration } from '../text/duration.ts';
import { count, oneLine } from '../text/plain.ts';
import { examples } from './examples.ts';
import { allowAgents } from './for-agents.ts';
import { jsonOption, print, printJson, printTable, warn } from './output.ts';
import { duration, wholeNumber } from './values.ts';

interface Flags {
  sql?: string;
  sqlFile?: string;
  page: number;
  limit: number;
  timeout: number;
  json?: boolean;
}

const USUAL_TIMEOUT_MS = 5000;
const LONGEST_TIMEOUT_MS = 60_000;

export function define(command: Command): void {
  command
    .option('--sql <statement>', 'one SELECT statement, or - to read it from stdin')
    .addOption(new Option('--sql-file <path>', 'read the statement from a file, or - for stdin').conflicts('sql'))
    .option('--page <number>', 'which page to show', wholeNumber(1, 1e9), 1)
    .option('--limit <count>', 'rows on a page, at most 100', wholeNumber(1, 100), 20)
    .addOption(
      new Option('--timeout <duration>', 'when to give up, at most 1m')
        .argParser(duration)
        .default(USUAL_TIMEOUT_MS, '5s'),
    )
    .addOption(jsonOption())
    .action(query);
  allowAgents(command, ['--sql', '--sql-file', '--page', '--limit', '--timeout', '--json']);
  examples(command, [
    `vp query --sql "select name, sql from sqlite_master where type = 'table'" --limit 100 --json`,
    `vp query --sql "select status, count(*) from runs group by status"`,
  ]);
}

async function query(flags: Flags): Promise<void> {
  const { page, limit, timeout } = flags;
  if (timeout > LONGEST_TIMEOUT_MS) {
    throw new UserError(`--timeout ${formatDuration(timeout)} is too long. Use 1m or less.`, EXIT.usage);
  }
  const sql = await statementOf(flags);
  const store = new Store(findPaths().state);
  try {
    const asked = { sql, limit, offset: (page - 1) * limit, scope: callerOf(store)?.scope };
    const found = await runQuery({ ...asked, file: join(store.directory, 'vp.db') }, timeout);
    show(found, flags, found.hasMore ? nextCommand(sql, flags) : null);
  } finally {
    store.close();
  }
}

async function statementOf({ sql, sqlFile = sql === '-' ? sql : undefined }: Flags): Promise<string> {
  const given = sqlFile === undefined ? sql : await readStatement(sqlFile);
  if (given === undefined) throw new UserError('Give a statement with --sql or --sql-file.', EXIT.usage);
  if (given.length > LONGEST_SQL || given.includes('\0')) throw tooLong();
  return given.trim();
}

async function readStatement(file: string): Promise<string> {
  const bytes = await readCapped(file === '-' ? process.stdin : createReadStream(file), LONGEST_SQL).catch((error) => {
    throw new UserError(`Cannot read the statement from ${file}: ${messageOf(error)}`);
  });
  if (!bytes) throw tooLong();
  if (isUtf8(bytes)) return bytes.toString();
  throw new UserError(`The statement in ${file === '-' ? 'stdin' : file} is not UTF-8 text. Convert it.`, EXIT.usage);
}

function tooLong(): UserError {
  return new UserError('The statement is over 100 KB, or is not text. Shorten it.', EXIT.usage);
}

function nextCommand(sql: string, { sqlFile = '-', page, limit, timeout, json }: Flags): string {
  return [
    sqlFile === '-' ? `vp query --sql ${shellWord(sql)}` : `vp query --sql-file ${shellWord(sqlFile)}`,
    `--page ${page + 1} --limit ${limit}`,
    ...(timeout === USUAL_TIMEOUT_MS ? [] : [`--timeout ${Math.ceil(timeout / 1000)}s`]),
    ...(json ? ['--json'] : []),
  ].join(' ');
}

function show({ rows, hasMore, cutCells, ...found }: Page, { page, limit, json }: Flags, next: string | null): void {
  const columns = distinct(found.columns);
  if (json) {
    const objects = rows.map((row) => Object.fromEntries(columns.map((name, place) => [name, row[place]])));
    const pagination = { page, limit, hasMore, nextPage: hasMore ? page + 1 : null, nextCommand: next };
    printJson({ columns, rows: objects, cutCells, pagination });
    return;
  }
  const cells = rows.map((row) => row.map((cell) => String(cell ?? 'NULL')));
  if (rows.length > 0) printTable(columns, cells);
  else print(page > 1 ? `No rows on page ${page}.` : 'No rows.');
  const cut = cells.flat().filter((cell) => oneLine(cell) !== oneLine(cell, LONGEST_CELL)).length;
  if (cut > 0) warn(`${count(cut, 'cell')} cut short. --json shows ${LONGEST_CELL} characters, and substr() any part.`);
  if (next) warn(`More rows: ${next}`);
}

/** A join may give two columns one name, and an object would keep only the last. */
function distinct(names: string[]): string[] {
  const taken = new Set<string>();
  for (const name of names) {
    let unique = name;
    for (let number = 2; taken.has(unique); number++) unique = `${name}:${number}`;
    taken.add(unique);
  }
  return [...taken];
}
