import type { SqlValue, Store } from '../../store/store.ts';
import { BoardError } from '../board.ts';

type Table =
  | 'projects'
  | 'tasks'
  | 'dependencies'
  | 'history'
  | 'reports'
  | 'reviews'
  | 'workers'
  | 'tokens'
  | 'artifacts'
  | 'machine_runs'
  | 'machine_actions';

/** Undefined leaves a column alone, and null clears it. */
export type Values = Record<string, SqlValue | undefined>;

export function insert(store: Store, table: Table, values: Values): void {
  const { names, given } = split(values);
  store.run(`INSERT INTO ${table} (${names}) VALUES (${names.map(() => '?')})`, ...given);
}

export function update(store: Store, table: Table, id: string, values: Values): void {
  const { names, given } = split(values);
  store.run(`UPDATE ${table} SET ${names.map((name) => `${name} = ?`)} WHERE id = ?`, ...given, id);
}

/** Records omit their empty fields. */
export function withoutNulls<Row extends object>(row: Row): Row {
  const record: Partial<Row> = {};
  for (const name in row) if (row[name] !== null) record[name] = row[name];
  return record as Row;
}

export function timestamp(secondsFromNow = 0): string {
  return new Date(Date.now() + secondsFromNow * 1000).toISOString();
}

/** Now, but strictly after `previous`, even within one millisecond or when the clock steps back. */
export function timestampAfter(previous: string | undefined): string {
  return new Date(Math.max(Date.now(), previous ? Date.parse(previous) + 1 : 0)).toISOString();
}

export function requireText(name: string, value: string | undefined): string {
  if (value?.trim()) return value.trim();
  throw new BoardError('invalid', `The ${name} must not be blank.`);
}

export function requireRange(name: string, value: number | undefined, least: number, most: number): void {
  if (value === undefined || (Number.isInteger(value) && value >= least && value <= most)) return;
  throw new BoardError('invalid', `The ${name} must be a whole number from ${least} to ${most}, not ${value}.`);
}

function split(values: Values): { names: string[]; given: SqlValue[] } {
  const entries = Object.entries(values).filter((entry): entry is [string, SqlValue] => entry[1] !== undefined);
  return { names: entries.map(([name]) => `"${name}"`), given: entries.map(([, value]) => value) };
}
