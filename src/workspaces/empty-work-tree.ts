import { mkdirSync } from 'node:fs';
import { join } from 'node:path';

/** For host git's work on an index. Given the real folder, it would read an agent's files through filters that the agent picked. */
export function emptyWorkTree(stateDirectory: string): string {
  const folder = join(stateDirectory, 'empty');
  mkdirSync(folder, { recursive: true });
  return folder;
}
