import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';

/** The file that a name on `path`, or an absolute path, would run. */
export function findProgram(program: string, path: string = process.env.PATH ?? ''): string | undefined {
  const candidates = isAbsolute(program) ? [program] : foldersOf(path).map((folder) => join(folder, program));
  return candidates.find(isProgram);
}

/** The absolute entries of a PATH. A relative one would mean a folder that the agent writes. */
export function foldersOf(path: string): string[] {
  return [...new Set(path.split(delimiter).filter(isAbsolute))];
}

export function isProgram(file: string): boolean {
  try {
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
