import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from '@photostructure/sqlite';
import { isDiskFull, UserError } from '../errors.ts';
import { MIGRATIONS } from './migrations.ts';

export type SqlValue = string | number | null;

const RESERVE_BYTES = 8 * 1024 * 1024;

/** The one SQLite file that every `vp` process on this machine shares. */
export class Store {
  readonly directory: string;
  readonly #database: DatabaseSyncInstance;
  readonly #statements = new Map<string, StatementSyncInstance>();

  constructor(directory: string) {
    this.directory = directory;
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    this.#database = new DatabaseSync(join(directory, 'vp.db'), { timeout: 30_000 });
    this.#database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL');
    if (this.#version() !== MIGRATIONS.length) this.transaction(() => this.#migrate());
  }

  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined {
    return this.#prepare(sql).get(...values) as Row | undefined;
  }

  all<Row>(sql: string, ...values: SqlValue[]): Row[] {
    return this.#prepare(sql).all(...values) as Row[];
  }

  /** Returns how many rows changed. */
  run(sql: string, ...values: SqlValue[]): number {
    const write = (): number => Number(this.#prepare(sql).run(...values).changes);
    return this.#database.isTransaction ? write() : this.#evenIfFull(write);
  }

  transaction<Result>(work: () => Result): Result {
    if (this.#database.isTransaction) return work();
    return this.#evenIfFull(() => {
      this.run('BEGIN IMMEDIATE');
      try {
        const result = work();
        this.run('COMMIT');
        return result;
      } catch (error) {
        if (this.#database.isTransaction) this.run('ROLLBACK');
        throw error;
      }
    });
  }

  /** Sets some disk space aside, so that a card can still be given back after a run has filled the disk. */
  keepReserve(): void {
    if (!existsSync(this.#reserve)) writeFileSync(this.#reserve, Buffer.alloc(RESERVE_BYTES));
  }

  spendReserve(): void {
    rmSync(this.#reserve, { force: true });
  }

  close(): void {
    this.#database.close();
  }

  get #reserve(): string {
    return join(this.directory, 'reserve');
  }

  #evenIfFull<Result>(write: () => Result): Result {
    try {
      return write();
    } catch (error) {
      if (!isDiskFull(error) || !existsSync(this.#reserve)) throw error;
      this.spendReserve();
      return write();
    }
  }

  #prepare(sql: string): StatementSyncInstance {
    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #version(): number {
    return this.get<{ user_version: number }>('PRAGMA user_version')?.user_version ?? 0;
  }

  #migrate(): void {
    const version = this.#version();
    if (version > MIGRATIONS.length) {
      throw new UserError(
        `The store in ${this.directory} has format ${version}, and this vp reads up to ${MIGRATIONS.length}. Upgrade vp.`,
      );
    }
    for (const migration of MIGRATIONS.slice(version)) this.#database.exec(migration);
    this.#database.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
  }
}
