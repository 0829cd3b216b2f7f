import { existsSync, statfsSync } from 'node:fs';
import { dirname } from 'node:path';

const LEAST_FREE_MB = 32;

/** Which of the folders has no room to work in, with the fix. */
export function diskProblem(folders: string[]): string | undefined {
  for (let folder of folders) {
    while (!existsSync(folder)) folder = dirname(folder);
    const { bavail, bsize, blocks, files, ffree } = statfsSync(folder);
    // Some file systems report no size or no inode count at all.
    const full = (blocks > 0 && bavail * bsize < LEAST_FREE_MB * 2 ** 20) || (files > 0 && ffree < 100);
    if (full) return `The disk that holds ${folder} is full. Free some space; \`vp clean\` removes what vp can spare.`;
  }
  return undefined;
}
