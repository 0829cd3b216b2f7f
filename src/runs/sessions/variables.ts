import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Store } from '../../store/store.ts';

/** Keeps the variables of `-e` for a session's later turns, where only the user can read them. Returns their name. */
export function keepVariables(store: Store, variables: Record<string, string>): string | undefined {
  if (Object.keys(variables).length === 0) return undefined;
  const name = randomBytes(6).toString('hex');
  mkdirSync(variablesFolder(store), { recursive: true, mode: 0o700 });
  writeFileSync(fileOf(store, name), JSON.stringify(variables), { mode: 0o600 });
  return name;
}

export function readVariables(store: Store, name: string | undefined): Record<string, string> {
  return name ? (JSON.parse(readFileSync(fileOf(store, name), 'utf8')) as Record<string, string>) : {};
}

export function areInUse(store: Store, name: string): boolean {
  const sql = `SELECT 1 FROM sessions WHERE instr(launch, ?1) UNION ALL SELECT 1 FROM triggers WHERE instr(definition, ?1)`;
  return store.get(sql, name) !== undefined;
}

/** Removes what was kept for the runs that a turn might start, if it started none. */
export function releaseVariables(store: Store, name: string | undefined): void {
  if (name && !areInUse(store, name)) rmSync(fileOf(store, name), { force: true });
}

export function variablesFolder(store: Store): string {
  return join(store.directory, 'variables');
}

function fileOf(store: Store, name: string): string {
  return join(variablesFolder(store), `${name}.json`);
}
