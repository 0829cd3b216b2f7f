import { Option } from 'commander';
import type { Board } from '../../board/board.ts';
import { findProject } from '../../host/board.ts';
import { nonBlank } from '../values.ts';

export function projectOption(): Option {
  return new Option('--project <key>', 'show only this project (default: all)').argParser(nonBlank);
}

export async function projectKey(board: Board, reference: string | undefined): Promise<string | undefined> {
  return reference === undefined ? undefined : (await findProject(board, reference, undefined)).key;
}
