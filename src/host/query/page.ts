import type { Scope } from '../../runs/scope.ts';

export const LONGEST_SQL = 100_000;
export const LONGEST_CELL = 4000;

export interface Query {
  /** The store's file. */
  file: string;
  sql: string;
  offset: number;
  limit: number;
  /** An agent's project, the only one that it may see. */
  scope?: Scope;
}

export type Cell = string | number | null;

export interface Page {
  columns: string[];
  rows: Cell[][];
  hasMore: boolean;
  /** How many cells were cut to `LONGEST_CELL`. */
  cutCells: number;
}

export type Reply = Page | { error: string };
